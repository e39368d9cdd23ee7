"""Keeps one workspace's people, channels and members as the platform has them."""

import threading
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import update

from bot.live.failures import log_failure
from bot.live.platform import ChannelDeletedError, PlatformAdapter, PlatformError
from memory import outbox
from memory.access.directory import LIVE_ACCESS_LASTS, Directory
from memory.access.tables import channels
from memory.access.viewer import Viewer, person_viewer
from memory.bootstrap import Memory
from memory.capture import membership, scans
from memory.capture.controls import erase_deleted_channel, hide
from memory.capture.membership import Rights, RightsCheck
from memory.diary.events import ChannelInfo, Origin, PersonInfo
from memory.diary.masking import storable
from memory.diary.record import record

REFRESH_SECONDS = LIVE_ACCESS_LASTS.total_seconds() / 4
RETRY_SECONDS = 60
PEOPLE_PER_TRANSACTION = 200


class Roster:
    """Events only say what to look at again. They come in any order, and the platform's answer is current."""

    def __init__(self, memory: Memory, platform: PlatformAdapter, wake: Callable[[], None]) -> None:
        self._memory, self._platform, self._wake = memory, platform, wake
        with memory.store.write() as connection:
            self.workspace_id = Directory(connection, platform.workspace, Origin.LIVE).workspace_id
        self._marking = threading.Lock()
        self._stale_channels: set[str] = set()
        self._stale_people: set[str] = set()
        self._known_people: set[str] = set()
        self._known_channels: set[str] = set()
        self._gaps = 0  # counted, so that a gap during a refresh is not taken for the one before it
        self._gaps_planned: dict[str, int] = {}
        self._refresh_at: float | None = None  # nothing is read until the bot is listening

    def after_gap(self) -> None:
        """Events may have been missed: look at everything, and catch up."""
        self._gaps += 1
        self.refresh_all()

    def refresh_all(self) -> None:
        self._refresh_at = time.monotonic()
        self._wake()

    def refresh(self, *, channel: str | None = None, person: str | None = None) -> None:
        with self._marking:
            self._stale_channels.update(filter(None, [channel]))
            self._stale_people.update(filter(None, [person]))
        self._wake()

    def meet(self, channel: str, person: str | None = None) -> None:
        """Looks up whichever of them is new."""
        if channel not in self._known_channels:
            self._known_channels.add(channel)
            self.refresh(channel=channel)
        if person and person not in self._known_people:
            self._known_people.add(person)
            self.refresh(person=person)

    def step(self) -> bool:
        if self._refresh_at is not None and self._refresh_at <= time.monotonic():
            self._refresh_at = time.monotonic() + REFRESH_SECONDS
            self._or_again_soon(self._survey)
        elif channel := self._take(self._stale_channels):
            self._or_again_soon(lambda: self.describe_channel(channel))
        elif person := self._take(self._stale_people):
            self._or_again_soon(lambda: self.confirm(self._platform.rights(person)))
        else:
            return False
        return True

    def confirm(self, rights: Rights) -> Viewer:
        """Stores someone's rights. The viewer is read in the same transaction, ahead of any refresh."""
        self._describe_people([rights.person])
        with self._memory.store.read() as connection:
            if (check := RightsCheck(connection, self.workspace_id, rights)).agrees:
                return person_viewer(connection, self._memory.settings, check.person_id)
        with self._memory.store.write() as connection:
            check = RightsCheck(connection, self.workspace_id, rights)
            check.mend()
            viewer = person_viewer(connection, self._memory.settings, check.person_id)
        for channel in check.wrongly_open:
            self.refresh(channel=channel)
        return viewer

    def describe_channel(self, channel: str) -> int | None:
        """Stores who is in it now, and returns its id. None if the bot is not in it."""
        gaps = self._gaps
        leave = hide
        try:
            info = self._platform.channel(channel)
        except ChannelDeletedError:
            info, leave = None, erase_deleted_channel
        if info is None:
            self._known_channels.discard(channel)
            with self._memory.store.write() as connection:
                if channel_id := membership.attended_channels(connection, self.workspace_id).get(channel):
                    leave(connection, channel_id)
            return None
        channel_id = self._store_channel(info, after_gap=self._gaps_planned.get(channel) != gaps)
        self._gaps_planned[channel] = gaps
        self._known_channels.add(channel)
        # Until they are described, members count as guests, which is the safe mistake.
        self.introduce(info.members or ())
        return channel_id

    def introduce(self, people: Iterable[str]) -> None:
        """Describes those whom the workspace's own list leaves out, such as outsiders and people who left."""
        for person in set(people) - self._known_people:
            try:
                self._describe_people([self._platform.person(person)])
            except PlatformError as error:
                self._known_people.add(person)
                log_failure("look a person up", error)

    def _survey(self) -> None:
        listed = self._platform.people()
        self._describe_people(listed)
        with self._memory.store.write() as connection:
            membership.deactivate_all_but(connection, self.workspace_id, {p.external_id for p in listed})
            attended = membership.attended_channels(connection, self.workspace_id)
        current, still_open = self._platform.channels(), self._platform.open_channels()
        with self._memory.store.write() as connection:
            membership.distrust_exported_members(connection, self.workspace_id, still_open)
        with self._marking:
            self._stale_channels.update(current, attended)

    def _store_channel(self, info: ChannelInfo, *, after_gap: bool) -> int:
        look_back = timedelta(days=self._memory.settings.chat.rescan_days)
        with self._memory.store.write() as connection:
            record(connection, self._platform.workspace, [info], Origin.LIVE)
            row = Directory(connection, self._platform.workspace, Origin.LIVE).channel(info.external_id)
            if row.is_hidden:
                connection.execute(update(channels).filter_by(id=row.id).values(is_hidden=False))
            scans.plan(connection, row.id, look_back, after_gap=after_gap or row.is_hidden)
            outbox.queue(connection, outbox.Notice(f"recording:{row.id}", "recording", channel_id=row.id))
        return int(row.id)

    def _describe_people(self, people: Collection[PersonInfo]) -> None:
        only = [person.external_id for person in people] if len(people) == 1 else None
        with self._memory.store.read() as connection:
            stored = membership.stored_people(connection, self.workspace_id, only)
        as_stored = (replace(p, handle=storable(p.handle), name=storable(p.name)) for p in people)
        changed = [person for person in as_stored if stored.get(person.external_id) != person]
        for start in range(0, len(changed), PEOPLE_PER_TRANSACTION):
            with self._memory.store.write() as connection:
                some = changed[start : start + PEOPLE_PER_TRANSACTION]
                record(connection, self._platform.workspace, some, Origin.LIVE)
        self._known_people.update(person.external_id for person in people)

    def _take(self, stale: set[str]) -> str | None:
        with self._marking:
            return stale.pop() if stale else None

    def _or_again_soon(self, look: Callable[[], object]) -> None:
        """One channel that fails must not keep the others from being refreshed."""
        try:
            look()
        except Exception as error:
            log_failure("refresh who can read what", error)
            soon = time.monotonic() + RETRY_SECONDS
            self._refresh_at = min(self._refresh_at or soon, soon)
