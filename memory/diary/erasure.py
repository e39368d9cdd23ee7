"""Removes people's words and everything made from them. No model can ask for this."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, delete, insert, literal, select, update

from memory.access.tables import channels, people
from memory.briefs.erasure import erase_briefs_of
from memory.capture.tables import uploads
from memory.db.columns import Instant, among, now
from memory.db.store import note_erasure
from memory.diary.tables import EventKind, diary_events, meetings, message_texts, messages, reactions
from memory.diary.windows import Urgency, place, reopen
from memory.drafts.erasure import erase_drafts
from memory.entities.mentions import erase_edits
from memory.facts.erasure import erase_from_facts, erase_reasons_by
from memory.index.entries import unindex


def erase_messages(connection: Connection, which: ColumnElement[bool], why: EventKind) -> int:
    """Leaves tombstones, which keep a re-import from bringing the text back."""
    which = which & ~messages.c.is_erased
    ids = connection.scalars(select(messages.c.id).where(which)).all()
    entries = select(messages.c.channel_id, messages.c.source_id, literal(why.value), literal(now(), Instant))
    connection.execute(
        insert(diary_events).from_select(["channel_id", "source_id", "kind", "at"], entries.where(which))
    )
    erase_wording(connection, ids, Urgency(is_backlog=why is EventKind.FORGOTTEN))
    connection.execute(update(messages).where(which).values(is_erased=True))
    erase_uploads(connection, among(uploads.c.message_id, ids))
    return len(ids)


def erase_uploads(connection: Connection, which: ColumnElement[bool]) -> None:
    """A transcript goes with the last upload of it."""
    meeting_channels = connection.scalars(
        delete(uploads).where(which).returning(uploads.c.meeting_channel_id)
    )
    erase_unclaimed_meetings(connection, set(filter(None, meeting_channels)))


def erase_unclaimed_meetings(connection: Connection, channel_ids: Collection[int]) -> None:
    for channel_id in channel_ids:
        if not connection.scalar(select(uploads.c.id).filter_by(meeting_channel_id=channel_id).limit(1)):
            purge_channel(connection, channel_id)
            nameless = {"name": channels.c.external_id, "audience_id": None}
            connection.execute(update(channels).filter_by(id=channel_id).values(nameless))


def erase_wording(connection: Connection, message_ids: Collection[int], urgency: Urgency) -> None:
    withdraw_and_reread(connection, message_ids, urgency)
    connection.execute(delete(message_texts).where(among(message_texts.c.message_id, message_ids)))
    unindex(connection, message_ids)
    note_erasure(connection)


def withdraw_and_reread(connection: Connection, message_ids: Collection[int], urgency: Urgency) -> None:
    """Withdraws the facts made from these messages, and has whatever evidence survives read again."""
    surviving_evidence = erase_from_facts(connection, message_ids)
    _give_windows(connection, surviving_evidence.difference(message_ids), urgency)
    affected = among(messages.c.id, {*message_ids, *surviving_evidence}) & messages.c.window_id.is_not(None)
    reopen(connection, set(connection.scalars(select(messages.c.window_id).where(affected))), urgency)


def _give_windows(connection: Connection, message_ids: Collection[int], urgency: Urgency) -> None:
    """A dictated note has none, and without one it would be lost with the fact that it repeated."""
    unplaced = select(messages).where(among(messages.c.id, message_ids), messages.c.window_id.is_(None))
    for note in connection.execute(unplaced).all():
        (window_id,) = place(connection, note.channel_id, note.source_id, [note.said_at], urgency)
        connection.execute(update(messages).filter_by(id=note.id).values(window_id=window_id))


def forget_person(connection: Connection, person_id: int) -> int:
    """Everything that they have said so far, including what has not been imported yet."""
    connection.execute(update(people).where(people.c.id == person_id).values(forgotten_at=now()))
    connection.execute(delete(reactions).where(reactions.c.person_id == person_id))
    erase_reasons_by(connection, person_id)
    erase_briefs_of(connection, person_id)
    erase_edits(connection, person_id=person_id)
    erase_drafts(connection, author_id=person_id)
    return erase_messages(connection, messages.c.author_id == person_id, EventKind.FORGOTTEN)


def purge_channel(connection: Connection, channel_id: int) -> int:
    """Everything said there so far, including what has not been imported yet."""
    connection.execute(update(channels).where(channels.c.id == channel_id).values(purged_at=now()))
    connection.execute(delete(reactions).where(reactions.c.channel_id == channel_id))
    erase_edits(connection, channel_id=channel_id)
    erase_drafts(connection, channel_id=channel_id)
    erased = erase_messages(connection, messages.c.channel_id == channel_id, EventKind.FORGOTTEN)
    connection.execute(update(messages).where(messages.c.channel_id == channel_id).values(meeting_id=None))
    connection.execute(delete(meetings).where(meetings.c.channel_id == channel_id))
    return erased
