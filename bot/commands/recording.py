"""The commands that decide what is recorded, and that erase it."""

from sqlalchemy import select

from bot.commands.caller import Caller
from bot.commands.reply import Button, Reply, Shape, block, code, say, strong
from bot.commands.wording import counted
from memory.access.tables import channels
from memory.capture import controls
from memory.capture.tables import uploads
from memory.db.columns import now
from memory.diary.erasure import forget_person
from memory.diary.tables import meetings, messages
from memory.errors import BadInputError
from memory.outbox import Notice, queue


def pause(caller: Caller) -> Reply:
    if not _set_paused(caller, True):
        return say("This channel is paused already.")
    return say("Paused. Nothing said here from now on is recorded, not even later. What is known stays.")


def resume(caller: Caller) -> Reply:
    if not _set_paused(caller, False):
        return say("This channel is not paused.")
    return say("Recording again. What was said during the pause stays out.")


def pause_state(caller: Caller) -> Reply:
    """Everyone in a channel is told when its recording stops or starts again."""
    with caller.memory.store.read() as connection:
        is_paused = connection.scalar(select(channels.c.is_paused).filter_by(id=caller.here))
    return say(
        "teamlore is paused in this channel." if is_paused else "teamlore is recording this channel again."
    )


def local_only(caller: Caller, setting: str = "on") -> Reply:
    if setting.lower() not in ("on", "off"):
        raise BadInputError("Say on or off.")
    is_on = setting.lower() == "on"
    with caller.memory.store.write() as connection:
        controls.set_local_only(connection, caller.viewer, caller.here, is_on)
    if is_on:
        return say("Local only: from now on, nothing from this channel is sent to a language model.")
    return say("This channel may be sent to a language model again, if one is set.")


def purge(caller: Caller) -> Reply:
    controls.require_manager(caller.viewer, caller.here)
    return _confirmation(
        "Erase everything that teamlore holds from this channel?",
        Button("Erase this channel", "purge-confirmed", str(caller.here)),
    )


def purge_confirmed(caller: Caller, channel: str) -> Reply:
    if channel != str(caller.here):
        raise BadInputError("That button belongs to another channel.")
    with caller.memory.store.write() as connection:
        return erased_reply(controls.purge(connection, caller.viewer, caller.here))


def forget_me(caller: Caller) -> Reply:
    return _confirmation(
        "Erase everything that you have said so far, in every channel of this workspace?",
        Button("Erase my messages", "forget-me-confirmed", str(caller.viewer.person_id)),
    )


def forget_me_confirmed(caller: Caller, person: str) -> Reply:
    if caller.viewer.person_id is None or person != str(caller.viewer.person_id):
        raise BadInputError("That button belongs to someone else.")
    with caller.memory.store.write() as connection:
        return erased_reply(forget_person(connection, caller.viewer.person_id))


def uploaded(caller: Caller, upload: str) -> Reply:
    """What became of an uploaded transcript. Nothing, if it has been deleted since."""
    with caller.memory.store.read() as connection:
        row = connection.execute(
            select(uploads.c.error, meetings.c.title)
            .join_from(uploads, messages)
            .outerjoin(meetings, meetings.c.channel_id == uploads.c.meeting_channel_id)
            .where(uploads.c.id == (int(upload[:18]) if upload.isdecimal() else None))
            .where(caller.viewer.reads(messages.c.channel_id))
        ).first()
    if row is None or not (row.error or row.title):
        return Reply([])
    if row.error:
        return say(f"That transcript was not imported. {row.error}")
    recap = code(f"/{caller.memory.settings.chat.recap_command} {row.title}")
    return say(
        "Imported ", strong(row.title), " for the people in this channel. ", recap, " gives its recap."
    )


def _set_paused(caller: Caller, is_paused: bool) -> bool:
    channel_id = caller.here
    with caller.memory.store.write() as connection:
        if is_changed := controls.set_paused(connection, caller.viewer, channel_id, is_paused):
            key = f"pause:{channel_id}:{now().isoformat()}"
            queue(connection, Notice(key, "pause-state", channel_id=channel_id))
    return is_changed


def _confirmation(question: str, button: Button) -> Reply:
    consequence = (
        "The facts made from those messages go too, and this cannot be undone. "
        "The chat itself is untouched, and new messages are still recorded."
    )
    return Reply([block(Shape.TEXT, strong(question)), block(Shape.NOTE, consequence, buttons=(button,))])


def erased_reply(count: int) -> Reply:
    return say(f"Erased {counted(count, 'message')}, and every quote and statement made from them.")
