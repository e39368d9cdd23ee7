"""Sends the notices that wait in the outbox."""

from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from bot.commands.caller import Caller
from bot.commands.invocation import checked_arguments, find_command
from bot.commands.reply import Block
from bot.live.dispatch import Dispatcher
from bot.live.failures import log_failure
from bot.live.platform import NotSentError, Place, PlatformAdapter, PlatformError
from memory import outbox
from memory.access.tables import channels, people
from memory.bootstrap import Memory
from memory.errors import NotAllowedError, NotFoundError
from memory.outbox import Notice

Send = Callable[[Sequence[Block]], None]


class Courier:
    def __init__(
        self, memory: Memory, platform: PlatformAdapter, dispatcher: Dispatcher, workspace_id: int
    ) -> None:
        self._memory, self._platform, self._dispatcher = memory, platform, dispatcher
        self._workspace_id = workspace_id

    def step(self) -> bool:
        with self._memory.store.read() as connection:
            notices = outbox.waiting(connection, self._workspace_id)
        failure = None
        for notice in notices:
            try:
                self._deliver(notice)
            except PlatformError as error:
                failure = error
        if failure:
            raise failure  # only now, so that one notice holds up no other
        return False

    def _deliver(self, notice: Notice) -> None:
        parts, send = self._worded(notice)
        with self._memory.store.write() as connection:
            if not outbox.take(connection, notice):
                return
        for number, part in enumerate(parts):
            try:
                send(part)
            except NotSentError:
                if number == 0:
                    with self._memory.store.write() as connection:
                        outbox.put_back(connection, notice)
                raise

    def _worded(self, notice: Notice) -> tuple[list[Sequence[Block]], Send]:
        """No parts, if there is no longer anything to say or anyone to say it to."""
        person, channel = self._addresses(notice)
        send: Send
        if person:
            send = partial(self._platform.message, person)
        else:
            send = partial(self._platform.post, Place(channel, notice.thread))
        try:
            caller = self._caller(person, channel)
            command = find_command(notice.command, self._memory.settings.chat)
            arguments = checked_arguments(command, notice.argument, self._memory.settings.chat)
            return self._dispatcher.in_parts(command.run(caller, *arguments).blocks), send
        except (PlatformError, SQLAlchemyError):
            raise
        except (NotFoundError, NotAllowedError):
            return [], send
        except Exception as error:
            log_failure("word a notice", error)
            return [], send

    def _caller(self, person: str, channel: str) -> Caller:
        if not person:
            return self._dispatcher.channel_caller(channel)
        rights = self._platform.rights(person)
        if not rights.person.is_active:
            raise NotFoundError("They have left.")
        return self._dispatcher.person_caller(rights, Place(channel) if channel else None)

    def _addresses(self, notice: Notice) -> tuple[str, str]:
        with self._memory.store.read() as connection:
            person = connection.scalar(select(people.c.external_id).filter_by(id=notice.person_id))
            channel = connection.scalar(select(channels.c.external_id).filter_by(id=notice.channel_id))
        return person or "", channel or ""
