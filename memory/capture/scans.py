"""The queue of history to read. It is kept in SQL, so a catch-up resumes where it stopped."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from memory.access.tables import channels
from memory.access.viewer import Viewer
from memory.capture.tables import coverage, scans
from memory.db.columns import now
from memory.diary.tables import messages

# Platforms drop events even while connected, so history is also read again on a schedule.
RESCAN_EVERY = timedelta(days=1)
FULL_RESCAN_EVERY = timedelta(days=7)
# An edited reply changes nothing that its thread's summary shows, so recent threads are always read again.
THREAD_STAYS_ACTIVE = timedelta(days=7)
LONGEST_RETRY_SECONDS = 900


@dataclass(frozen=True, slots=True)
class Scan:
    id: int
    channel_id: int
    channel: str
    thread: str
    floor: datetime | None
    cursor: str | None
    cursor_at: datetime | None
    attempts: int


@dataclass(frozen=True, slots=True)
class ThreadSummary:
    thread: str
    replies: int
    latest: str  # the source id of its last message
    latest_at: datetime


@dataclass(frozen=True, slots=True)
class Gap:
    channel: str
    error: str | None


def plan(connection: Connection, channel_id: int, look_back: timedelta, *, after_gap: bool) -> None:
    """Queues whatever reading is due in a channel."""
    moment = now()
    known = connection.execute(select(coverage).filter_by(channel_id=channel_id)).first()
    values: dict[str, object] = {"planned_at": moment}
    if known is None or known.fully_planned_at < moment - FULL_RESCAN_EVERY:
        floor = None
        values |= {"fully_planned_at": moment, "has_unreadable": False}
    elif after_gap or known.planned_at < moment - RESCAN_EVERY:
        floor = known.planned_at - look_back
    else:
        return
    if known is None:
        connection.execute(insert(coverage), values | {"channel_id": channel_id})
    else:
        connection.execute(update(coverage).filter_by(channel_id=channel_id).values(values))
    _add(connection, channel_id, "", floor)


def next_scan(connection: Connection, workspace_id: int) -> Scan | None:
    """The one that has waited longest, so scans take turns and a gap never waits for a long backfill."""
    columns = (
        channels.c.external_id if name == "channel" else scans.c[name] for name in Scan.__dataclass_fields__
    )
    row = connection.execute(
        select(*columns)
        .join_from(scans, channels)
        .where(channels.c.workspace_id == workspace_id, _is_recording(), scans.c.ready_at <= now())
        .order_by(scans.c.ready_at)
        .limit(1)
    ).first()
    return Scan(*row) if row else None


def may_record(connection: Connection, channel_id: int) -> bool:
    return bool(connection.scalar(select(_is_recording()).where(channels.c.id == channel_id)))


def advance(connection: Connection, scan: Scan, cursor: str, cursor_at: datetime) -> None:
    moved = {"cursor": cursor, "cursor_at": cursor_at, "ready_at": now(), "attempts": 0, "error": None}
    connection.execute(update(scans).filter_by(id=scan.id).values(moved))


def finish(connection: Connection, scan: Scan) -> None:
    connection.execute(delete(scans).filter_by(id=scan.id))


def postpone(connection: Connection, scan: Scan, error: str) -> None:
    ready_at = now() + timedelta(seconds=min(2 ** min(scan.attempts, 20), LONGEST_RETRY_SECONDS))
    failed = {"ready_at": ready_at, "attempts": scan.attempts + 1, "error": error}
    connection.execute(update(scans).filter_by(id=scan.id).values(failed))


def note_unreadable(connection: Connection, scan: Scan) -> None:
    connection.execute(update(coverage).filter_by(channel_id=scan.channel_id).values(has_unreadable=True))


def follow_threads(connection: Connection, scan: Scan, threads: Collection[ThreadSummary]) -> None:
    """Queues those that may differ from the diary."""
    if not threads:
        return
    here = messages.c.channel_id == scan.channel_id
    latest = messages.c.source_id.in_([thread.latest for thread in threads])
    stored = set(connection.scalars(select(messages.c.source_id).where(here, latest)))
    replies = select(messages.c.thread, func.count()).where(
        here,
        messages.c.thread.in_([thread.thread for thread in threads]),
        messages.c.thread != messages.c.source_id,
        ~messages.c.is_erased,
    )
    counts = {thread: count for thread, count in connection.execute(replies.group_by(messages.c.thread))}  # noqa: C416
    for thread in threads:
        is_changed = thread.latest not in stored or thread.replies != counts.get(thread.thread, 0)
        if scan.floor is None or is_changed or thread.latest_at > now() - THREAD_STAYS_ACTIVE:
            _add(connection, scan.channel_id, thread.thread, None)


def recheck_threads(connection: Connection, scan: Scan, threads: Collection[str]) -> None:
    for thread in threads:
        _add(connection, scan.channel_id, thread, None)


def gaps(connection: Connection, viewer: Viewer) -> list[Gap]:
    """The channels whose history is not all in the diary."""
    readable = viewer.reads(channels.c.id) & _is_recording()
    waiting = select(channels.c.name, func.max(scans.c.error)).join_from(scans, channels).where(readable)
    found = {name: Gap(name, error) for name, error in connection.execute(waiting.group_by(channels.c.name))}
    damaged = select(channels.c.name).join(coverage).where(readable, coverage.c.has_unreadable)
    for name in connection.scalars(damaged):
        found.setdefault(name, Gap(name, "Some messages came in a form that teamlore cannot read."))
    return [found[name] for name in sorted(found)]


def _is_recording() -> ColumnElement[bool]:
    return ~(channels.c.is_paused | channels.c.is_hidden)


def _add(connection: Connection, channel_id: int, thread: str, floor: datetime | None) -> None:
    """A scan that has not begun is replaced by one that covers both."""
    unbegun = delete(scans).filter_by(channel_id=channel_id, thread=thread, cursor=None)
    floors = [floor, *connection.scalars(unbegun.returning(scans.c.floor))]
    floor = None if None in floors else min(filter(None, floors))
    scan = {"channel_id": channel_id, "thread": thread, "floor": floor, "ready_at": now()}
    connection.execute(insert(scans), scan)
