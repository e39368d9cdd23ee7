"""Runs commands, buttons and mentions, with the access that people have at that moment."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cachetools import TTLCache
from sqlalchemy import select

from bot.commands.ask import ask
from bot.commands.caller import Caller
from bot.commands.help import help_
from bot.commands.invocation import checked_arguments, find_command
from bot.commands.reply import Block, Button, Shape, block, quiet, say
from bot.live.failures import in_words, log_failure
from bot.live.platform import Place, PlatformAdapter
from bot.live.roster import Roster
from bot.live.shelf import Remainder, Shelf, diary_end
from memory.access.tables import channels
from memory.access.viewer import channel_viewer
from memory.bootstrap import Memory
from memory.capture.membership import Rights, channel_id_of
from memory.diary.masking import mask_secrets
from memory.diary.tables import messages
from memory.errors import NotAllowedError, NotRecordedError
from memory.recall.question import Question

MORE = "more"
MAX_POSTS = 4  # for one reply in a channel or a direct message
REDELIVERY_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class CommandRequest:
    person: str
    place: Place | None  # None in a direct message
    command: str
    text: str = ""
    rights: Rights | None = None  # where the platform sent it along
    may_post: bool = True
    on_text: Callable[[str], None] = lambda _: None


@dataclass(frozen=True, slots=True)
class BotMention:
    person: str
    place: Place  # where the answer goes
    source_id: str
    text: str


class Dispatcher:
    def __init__(self, memory: Memory, platform: PlatformAdapter, roster: Roster) -> None:
        self._memory, self._platform, self._roster = memory, platform, roster
        self._settings = memory.settings.chat
        self._shelf = Shelf()
        self._counting = threading.Lock()
        self._recent: dict[str, deque[float]] = defaultdict(deque)
        self._answered: TTLCache[tuple[str, str], bool] = TTLCache(10_000, REDELIVERY_SECONDS)

    def run(self, request: CommandRequest) -> Sequence[Block]:
        """The private reply, which fits in one message. A failure is a reply too."""
        try:
            self._count(request.person)
            return self._run(request)
        except Exception as error:
            return say(in_words("run that command", error)).blocks

    def answer(self, mention: BotMention) -> None:
        """In the open, so from only what everyone in the channel may read."""
        try:
            if self._is_repeat(mention):
                return
            self._count(mention.person)
            self.post(mention.place, self._answer(mention))
        except NotAllowedError:
            return  # refusing each of a flood of mentions would flood the channel
        except Exception as error:
            log_failure("answer a mention", error)

    def person_caller(self, rights: Rights, place: Place | None = None) -> Caller:
        viewer = self._roster.confirm(rights)
        with self._memory.store.read() as connection:
            here = channel_id_of(connection, self._roster.workspace_id, place.channel) if place else None
        return Caller(self._memory, viewer, here if here in viewer.channel_ids else None)

    def channel_caller(self, channel: str) -> Caller:
        """Asks who is in the channel now: a guest may have joined a moment ago."""
        channel_id = self._roster.describe_channel(channel)
        if channel_id is None:
            raise NotRecordedError
        with self._memory.store.read() as connection:
            viewer = channel_viewer(connection, self._memory.settings, channel_id)
        return Caller(self._memory, viewer, channel_id)

    def post(self, place: Place, blocks: Sequence[Block]) -> None:
        for part in self.in_parts(blocks):
            self._platform.post(place, part)

    def in_parts(self, blocks: Sequence[Block]) -> list[Sequence[Block]]:
        parts: list[Sequence[Block]] = []
        while blocks and len(parts) < MAX_POSTS:
            count = self._platform.fitting(blocks)
            parts.append(blocks[:count])
            blocks = blocks[count:]
        if blocks:
            parts[-1] = [*parts[-1], block(Shape.NOTE, quiet("The rest is too long to post."))]
        return parts

    def _run(self, request: CommandRequest) -> Sequence[Block]:
        caller = self.person_caller(request.rights or self._platform.rights(request.person), request.place)
        with self._memory.store.read() as connection:
            if request.command == MORE:
                return self._first_part(self._shelf.get(connection, caller.viewer, request.text))
            last_event = diary_end(connection)
        command = find_command(request.command, self._settings)
        arguments = checked_arguments(command, request.text, self._settings)
        if not command.is_posted:
            caller = replace(caller, on_text=request.on_text)
            blocks = command.run(caller, *arguments).blocks or say("There is nothing to show.").blocks
            return self._first_part(Remainder(blocks, caller.viewer, last_event))
        if request.place is None or not request.may_post:
            raise NotAllowedError("Do that in a channel where you can post.")
        self._roster.describe_channel(request.place.channel)
        self.post(request.place, command.run(caller, *arguments).blocks)
        return say("Shared.").blocks

    def _first_part(self, reply: Remainder) -> Sequence[Block]:
        count = self._platform.fitting(reply.blocks)
        if count >= len(reply.blocks):
            return reply.blocks
        token = self._shelf.put(replace(reply, blocks=reply.blocks[count:]))
        return [*reply.blocks[:count], block(Shape.NOTE, buttons=(Button("More", MORE, token),))]

    def _answer(self, mention: BotMention) -> Sequence[Block]:
        try:
            caller = self.channel_caller(mention.place.channel)
            if mention.text.lower() in ("", "help"):
                return help_(caller).blocks
            blocks = ask(caller, Question(mention.text, earlier=self._earlier(caller, mention))).blocks
        except Exception as error:
            return say(in_words("answer that", error)).blocks
        return [replace(b, buttons=tuple(one for one in b.buttons if one.command != "share")) for b in blocks]

    def _earlier(self, caller: Caller, mention: BotMention) -> tuple[str, ...]:
        """They may reach a language model, so whatever is off the record or forgotten is left out."""
        with self._memory.store.read() as connection:
            is_guarded = select(channels.c.is_paused | channels.c.is_local_only).filter_by(
                id=caller.channel_id
            )
            if mention.place.thread == mention.source_id or connection.scalar(is_guarded):
                return ()
        said = self._platform.earlier(mention.place, mention.source_id)
        erased = select(messages.c.source_id).filter_by(channel_id=caller.channel_id, is_erased=True)
        with self._memory.store.read() as connection:
            left_out = set(connection.scalars(erased.where(messages.c.source_id.in_(said))))
        return tuple(mask_secrets(text) for source_id, text in said.items() if source_id not in left_out)

    def _is_repeat(self, mention: BotMention) -> bool:
        key = (mention.place.channel, mention.source_id)
        with self._counting:
            is_repeat = key in self._answered
            self._answered[key] = True
        return is_repeat

    def _count(self, person: str) -> None:
        limit, moment = self._settings.commands_per_minute, time.monotonic()
        with self._counting:
            recent = self._recent[person]
            while recent and recent[0] < moment - 60:
                recent.popleft()
            if len(recent) >= limit:
                raise NotAllowedError(f"That is more than {limit} commands in a minute. Try again shortly.")
            recent.append(moment)
