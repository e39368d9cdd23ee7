"""Tells from a page of history what was deleted while the bot was not listening.

A plan's limit, a retention policy and a missing permission all look like deletion, and erasure is for good.
So a message counts as deleted only within an interval in which the platform showed all that it has.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, select

from memory.capture.scans import Scan
from memory.db.columns import now
from memory.diary.notes import NOTE_PREFIX
from memory.diary.tables import messages

_IS_REPLY = messages.c.thread != messages.c.source_id


@dataclass(frozen=True, slots=True)
class Interval:
    """Its ends are not included."""

    start: datetime
    end: datetime

    def holds(self, time: ColumnElement[datetime]) -> ColumnElement[bool]:
        return (time > self.start) & (time < self.end)


@dataclass(frozen=True, slots=True)
class Asked:
    """When a page was asked for. It cannot tell of messages recorded later, whatever their dates."""

    at: datetime
    last_message_id: int


def asking_now(connection: Connection) -> Asked:
    return Asked(now(), connection.scalar(select(func.max(messages.c.id))) or 0)


def shown_in_full(
    connection: Connection,
    scan: Scan,
    times: Collection[datetime],
    back_to: datetime | None,
    up_to: datetime | None,
) -> Interval | None:
    """From the oldest message returned to the newest, and beyond where the page was the last or the first.

    If anything older than `back_to` is missing too, then history is being cut by age.
    """
    starts = [*times, *filter(None, [scan.cursor_at])]
    ends = [*starts, *filter(None, [up_to])]
    if back_to:
        older = select(messages.c.id).where(_in_stream(scan), messages.c.said_at <= back_to)
        starts += [] if connection.scalar(older.limit(1)) else [back_to]
    return Interval(min(starts), max(ends)) if starts and ends else None


def vanished(
    connection: Connection, scan: Scan, asked: Asked, interval: Interval, returned: Collection[str]
) -> list[str]:
    stored = select(messages.c.source_id).where(
        _in_stream(scan), interval.holds(messages.c.said_at), messages.c.id <= asked.last_message_id
    )
    return [source_id for source_id in connection.scalars(stored) if source_id not in returned]


def threads_begun_in(
    connection: Connection, scan: Scan, interval: Interval, returned: Collection[str]
) -> set[str]:
    """Those that have replies in the diary, and began within the interval or with a returned message."""
    here = messages.c.channel_id == scan.channel_id
    within = connection.scalars(select(messages.c.source_id).where(here, interval.holds(messages.c.said_at)))
    threads = select(messages.c.thread).where(here, _IS_REPLY, ~messages.c.is_erased)
    return set(connection.scalars(threads.where(messages.c.thread.in_({*within, *returned}))))


def threads_active(connection: Connection, scan: Scan) -> set[str]:
    """Those of which the diary holds something said since the scan's floor."""
    threads = select(messages.c.thread).filter_by(channel_id=scan.channel_id, is_erased=False).distinct()
    if scan.floor:
        threads = threads.where(messages.c.said_at > scan.floor)
    return set(connection.scalars(threads.where(messages.c.thread.is_not(None))))


def _in_stream(scan: Scan) -> ColumnElement[bool]:
    """The stored messages that this scan should meet."""
    if scan.thread:
        which = (messages.c.thread == scan.thread) & _IS_REPLY
    else:
        which = messages.c.thread.is_(None) | ~_IS_REPLY
    is_chat = ~messages.c.is_erased & ~messages.c.source_id.startswith(NOTE_PREFIX)
    return (messages.c.channel_id == scan.channel_id) & which & is_chat
