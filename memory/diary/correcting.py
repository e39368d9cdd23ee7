"""Corrects the date or title of a recorded meeting."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Table, bindparam, select, update

from memory.access.tables import channels
from memory.diary.erasure import withdraw_and_reread
from memory.diary.events import Correction
from memory.diary.posting import meeting_title
from memory.diary.tables import meetings, messages, windows
from memory.diary.windows import Urgency
from memory.drafts.tables import draft_citations
from memory.errors import BadInputError
from memory.facts.tables import fact_source_links
from memory.index.entries import index_messages

# A copy that does not give the hour starts at noon, and is not on another day for that.
SAME_DAY = timedelta(hours=12)
UNTITLED = "Meeting of "  # and its date


def correct_meeting(connection: Connection, correction: Correction) -> bool:
    """Returns whether that changed anything. A meeting that is not stored yet needs no correction."""
    stored = connection.execute(
        select(meetings.c.id, meetings.c.channel_id, meetings.c.title, messages.c.said_at)
        .join_from(messages, meetings)
        .join(channels, channels.c.id == messages.c.channel_id)
        .where(channels.c.external_id == correction.channel, messages.c.source_id == correction.source_id)
    ).first()
    if stored is None:
        return False
    channel_id, shift = stored.channel_id, correction.said_at - stored.said_at
    is_moved = correction.is_date_given and abs(shift) > SAME_DAY
    title = meeting_title(correction.title)
    takes_title = correction.is_title_given or (is_moved and stored.title.startswith(UNTITLED))
    is_taken = connection.scalar(select(meetings.c.id).filter_by(channel_id=channel_id, title=title))
    if is_renamed := takes_title and not is_taken:
        connection.execute(update(meetings).filter_by(id=stored.id).values(title=title))
        named = update(channels).filter_by(id=channel_id)
        named = named if correction.is_title_given else named.filter_by(name=stored.title)
        connection.execute(named.values(name=title))
    if is_moved:
        _move(connection, channel_id, shift)
    return is_moved or is_renamed


def _move(connection: Connection, channel_id: int, shift: timedelta) -> None:
    """Deadlines and replacements follow from the date, so the facts are made again."""
    spoken = (messages.c.channel_id == channel_id) & messages.c.meeting_id.is_not(None)
    rows = connection.execute(select(messages).where(spoken)).all()
    made = select(fact_source_links.c.fact_id).join(messages).where(spoken)
    if connection.scalar(
        select(draft_citations.c.fact_id).where(draft_citations.c.fact_id.in_(made)).limit(1)
    ):
        raise BadInputError(
            "A draft cites this meeting's facts, which a new date would replace. "
            "Remove those citations first. The meeting was not changed."
        )
    _update(connection, messages, [{"row": row.id, "said_at": row.said_at + shift} for row in rows])
    spans = connection.execute(
        select(windows).where(windows.c.id.in_(select(messages.c.window_id).where(spoken)))
    )
    moved = [{"row": s.id, "first_at": s.first_at + shift, "last_at": s.last_at + shift} for s in spans]
    _update(connection, windows, moved)
    withdraw_and_reread(connection, [row.id for row in rows], Urgency(is_backlog=True))
    index_messages(connection, [row.id for row in rows])


def _update(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    connection.execute(update(table).where(table.c.id == bindparam("row")), rows)
