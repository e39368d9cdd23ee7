"""Meetings held in chat, and a meeting's card."""

from bot.commands.caller import Caller
from bot.commands.reply import Button, Reply, Shape, block, quiet, say, strong
from bot.commands.wording import counted, day, some_of
from memory.briefs.meetings import Meeting, audience_of, list_meetings, speakers_of
from memory.briefs.scope import Scope
from memory.briefs.sittings import LONGEST_SITTING, end_meeting, start_meeting
from memory.errors import BadInputError, NotRecordedError

SHOWN_SPEAKERS = 30


def meeting(caller: Caller, action: str, title: str = "") -> Reply:
    channel_id = caller.here
    if channel_id not in caller.viewer.channel_ids:
        raise NotRecordedError
    if action.lower() not in ("start", "end"):
        raise BadInputError("Say start or end.")
    with caller.memory.store.write() as connection:
        if action.lower() == "start":
            title = start_meeting(connection, caller.viewer, channel_id, title)
            limit = counted(LONGEST_SITTING.seconds // 3600, "hour")
            return say(
                strong(title), f" has started. It holds what is said here until it is ended, or for {limit}."
            )
        meeting_id = end_meeting(connection, channel_id)
        held = [one for one in list_meetings(connection, caller.viewer) if one.id == meeting_id]
    if not held:
        return say("Ended. Nothing was said in it.")
    return Reply([block(Shape.TEXT, strong(held[0].title), " has ended.", buttons=(_recap_button(held[0]),))])


def meeting_card(caller: Caller, held: Meeting) -> Reply:
    with caller.memory.store.read() as connection:
        speakers, audience = speakers_of(connection, held), audience_of(connection, caller.viewer, held)
    blocks = [
        block(Shape.TEXT, strong(held.title), quiet(" · meeting")),
        block(Shape.NOTE, f"Date: {day(held.started_at, caller.viewer)}, {counted(held.minutes, 'minute')}"),
        block(Shape.NOTE, f"Speakers: {some_of(speakers, SHOWN_SPEAKERS)}"),
        block(Shape.NOTE, f"Audience: {audience}", buttons=(_recap_button(held),)),
    ]
    date = held.started_at.astimezone(caller.viewer.timezone).date().isoformat()
    fields = {"date": date, "speakers": ", ".join(speakers), "audience": audience}
    return Reply(blocks, {"name": held.title, "kind": "meeting", "aliases": (), "fields": fields})


def _recap_button(held: Meeting) -> Button:
    return Button("Recap", "recap-more", f"0 {Scope.of_meeting(held).bookmark}")
