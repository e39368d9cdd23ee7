"""Everything that runs for one connected Slack workspace or Discord server."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

from sqlalchemy import Connection

from bot.live.capture import Capture, Change
from bot.live.catch_up import read_next_page
from bot.live.delivery import Courier
from bot.live.dispatch import Dispatcher
from bot.live.loop import Loop
from bot.live.platform import Heard, PlatformAdapter
from bot.live.roster import Roster
from bot.live.uploads import import_next_upload
from memory.bootstrap import Memory
from memory.capture.controls import hide
from memory.capture.membership import attended_channels, channel_id_of
from memory.diary.events import Posted, Reacted

COMMAND_THREADS = 8


class LiveWorkspace:
    def __init__(self, memory: Memory, platform: PlatformAdapter, capture: Capture) -> None:
        self._platform, self._capture = platform, capture
        access = Loop("refresh access", self._waking_all(lambda: self.roster.step()))
        self.roster: Roster = Roster(memory, platform, access.wake)
        self.id = self.roster.workspace_id
        self.dispatcher = Dispatcher(memory, platform, self.roster)
        self._loops = (
            access,
            Loop("read history", partial(read_next_page, memory, platform, self.roster)),
            Loop("send a notice", Courier(memory, platform, self.dispatcher, self.id).step),
            Loop(
                "import an upload", self._waking_all(partial(import_next_upload, memory, platform, self.id))
            ),
        )
        for loop in self._loops:
            loop.start()

    def hear(self, heard: Sequence[Heard]) -> Future[None]:
        for item in heard:
            if isinstance(item, Posted):
                self.roster.meet(item.channel, None if item.is_automatic else item.author)
            elif isinstance(item, Reacted):
                self.roster.meet(item.channel, item.person)
        return self.change(heard)

    def change(self, work: Sequence[Heard] | Change) -> Future[None]:
        committed = self._capture.submit(self._platform.workspace, work)
        committed.add_done_callback(self._catch_up_if_lost)
        return committed

    def change_channel(self, channel: str, change: Callable[[Connection, int], object]) -> Future[None]:
        """Does nothing to a channel that teamlore has never known."""

        def if_known(connection: Connection) -> None:
            if channel_id := channel_id_of(connection, self.id, channel):
                change(connection, channel_id)

        return self.change(if_known)

    def hide_everything(self) -> Future[None]:
        """The bot was removed from the whole workspace."""

        def hide_all(connection: Connection) -> None:
            for channel_id in attended_channels(connection, self.id).values():
                hide(connection, channel_id)

        return self.change(hide_all)

    def stop(self) -> None:
        for loop in self._loops:
            loop.stop()

    def join(self) -> None:
        for loop in self._loops:
            loop.join()

    def _waking_all(self, step: Callable[[], bool]) -> Callable[[], bool]:
        """For a step that may leave work for the other loops."""

        def step_and_wake() -> bool:
            if has_worked := step():
                for loop in self._loops:
                    loop.wake()
            return has_worked

        return step_and_wake

    def _catch_up_if_lost(self, committed: Future[None]) -> None:
        if committed.exception():
            self.roster.after_gap()
