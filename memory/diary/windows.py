"""Groups messages into windows: one thread, or one burst in a channel."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from memory.db.columns import among, now
from memory.diary.tables import WindowState, windows

BURST_GAP = timedelta(minutes=30)
MAX_WINDOW_MESSAGES = 40


@dataclass(frozen=True, slots=True)
class Urgency:
    """When a changed window should be read."""

    delay: timedelta = timedelta()
    is_backlog: bool = False


@dataclass(slots=True)
class _Span:
    first_at: datetime
    last_at: datetime
    size: int
    id: int | None = None

    def distance(self, at: datetime) -> timedelta:
        return max(self.first_at - at, at - self.last_at, timedelta())

    def takes(self, at: datetime, reach: timedelta) -> bool:
        distance = self.distance(at)
        # A straggler belongs between its neighbours even when their window is full.
        room = MAX_WINDOW_MESSAGES if distance or at == self.last_at else 2 * MAX_WINDOW_MESSAGES
        return distance <= reach and self.size < room


def place(
    connection: Connection, channel_id: int, thread: str, times: Sequence[datetime], urgency: Urgency
) -> list[int]:
    """Gives a window for each of these times, which ascend, and makes those windows pending."""
    reach = timedelta.max if thread else BURST_GAP
    ahead = deque(sorted(_spans_near(connection, channel_id, thread, times), key=lambda span: span.first_at))
    near: list[_Span] = []  # a file in no order of time spans every window, and few are near each message
    placed: list[_Span] = []
    for at in times:
        while ahead and ahead[0].first_at - at <= reach:
            near.append(ahead.popleft())
        near = [span for span in near if at <= span.last_at or span.takes(at, reach)]
        choices = [span for span in near + placed[-1:] if span.takes(at, reach)]
        span = min(choices, key=lambda choice: choice.distance(at)) if choices else _Span(at, at, 0)
        span.first_at, span.last_at, span.size = min(span.first_at, at), max(span.last_at, at), span.size + 1
        placed.append(span)
    _save(connection, channel_id, thread, list({id(span): span for span in placed}.values()), urgency)
    return [span.id for span in placed if span.id]


def reopen(connection: Connection, window_ids: Collection[int], urgency: Urgency) -> None:
    if window_ids:
        reopen_where(connection, among(windows.c.id, window_ids), urgency)


def reopen_where(connection: Connection, condition: ColumnElement[bool], urgency: Urgency) -> int:
    return connection.execute(update(windows).where(condition).values(_pending(urgency))).rowcount


def _pending(urgency: Urgency) -> dict[str, object]:
    return {
        "state": WindowState.PENDING,
        "ready_at": now() + urgency.delay,
        "is_backlog": urgency.is_backlog,
        "lease": None,
        "attempts": 0,
        "error": None,
    }


def _spans_near(
    connection: Connection, channel_id: int, thread: str, times: Sequence[datetime]
) -> list[_Span]:
    nearby = select(windows.c.first_at, windows.c.last_at, windows.c.size, windows.c.id).where(
        windows.c.channel_id == channel_id, windows.c.thread == thread
    )
    if not thread:
        longest = BURST_GAP * (2 * MAX_WINDOW_MESSAGES + 1)
        nearby = nearby.where(windows.c.last_at.between(times[0] - BURST_GAP, times[-1] + longest))
    return [_Span(*row) for row in connection.execute(nearby)]


def _save(connection: Connection, channel_id: int, thread: str, spans: list[_Span], urgency: Urgency) -> None:
    def values(span: _Span) -> dict[str, object]:
        return {"first_at": span.first_at, "last_at": span.last_at, "size": span.size} | _pending(urgency)

    if grown := [values(span) | {"window": span.id} for span in spans if span.id]:
        connection.execute(update(windows).where(windows.c.id == bindparam("window")), grown)
    for span in spans:
        if span.id is None:
            row = values(span) | {"channel_id": channel_id, "thread": thread}
            span.id = connection.execute(insert(windows).returning(windows.c.id), row).scalar_one()
