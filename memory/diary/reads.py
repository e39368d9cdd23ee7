"""Reads messages, and what became of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select, true

from memory.access.tables import channels, people
from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.diary.events import is_aside
from memory.diary.tables import (
    IS_ERASED,
    IS_KEPT_NOISE,
    WindowState,
    meetings,
    message_texts,
    messages,
    windows,
)
from memory.facts.tables import fact_source_links, facts
from memory.facts.vocabulary import Status


class Outcome(StrEnum):
    PENDING = "pending"
    FAILED = "failed"
    EVIDENCE = "evidence"
    NOISE = "noise"
    NO_FACT = "no_fact"


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    source_id: str
    channel_id: int
    channel: str
    author_id: int
    author: str
    said_at: datetime
    text: str
    url: str | None
    thread: str | None
    window_id: int | None
    meeting: str | None
    offset_seconds: float | None
    is_automatic: bool
    is_noise: bool
    is_pending: bool

    @property
    def is_aside(self) -> bool:
        return bool(self.meeting) and is_aside(self.source_id)


_MESSAGES: Select[*tuple[Any, ...]] = (
    select(
        messages.c.id,
        messages.c.source_id,
        messages.c.channel_id,
        channels.c.name,
        messages.c.author_id,
        people.c.name,
        messages.c.said_at,
        message_texts.c.text,
        messages.c.url,
        messages.c.thread,
        messages.c.window_id,
        meetings.c.title,
        messages.c.offset_seconds,
        messages.c.is_automatic,
        messages.c.is_noise,
        func.coalesce(windows.c.state, WindowState.DONE.value).in_([WindowState.PENDING, WindowState.FAILED]),
    )
    .join_from(messages, message_texts)
    .join(channels, channels.c.id == messages.c.channel_id)
    .join(people, people.c.id == messages.c.author_id)
    .outerjoin(meetings, meetings.c.id == messages.c.meeting_id)
    .outerjoin(windows, windows.c.id == messages.c.window_id)
)


def get_messages(connection: Connection, viewer: Viewer, ids: Iterable[int]) -> dict[int, Message]:
    """Those that are erased or hidden from the viewer are left out."""
    rows = connection.execute(_MESSAGES.where(among(messages.c.id, ids))).all()
    found = (Message(*row) for row in rows)
    return {message.id: message for message in found if message.channel_id in viewer.channel_ids}


def list_messages(
    connection: Connection, viewer: Viewer, which: ColumnElement[bool], limit: int | None = None
) -> list[Message]:
    """Oldest first. A limit keeps the newest."""
    query = _MESSAGES.where(viewer.reads(messages.c.channel_id), which)
    rows = connection.execute(query.order_by(messages.c.said_at.desc(), messages.c.id.desc()).limit(limit))
    return [Message(*row) for row in rows][::-1]


def stream_messages(connection: Connection, viewer: Viewer) -> Iterator[Message]:
    """All of them, channel by channel and oldest first, in bounded memory."""
    query = _MESSAGES.where(viewer.reads(messages.c.channel_id))
    query = query.order_by(messages.c.channel_id, messages.c.said_at, messages.c.id)
    return (Message(*row) for row in connection.execute(query.execution_options(yield_per=2000)))


def count_outcomes(connection: Connection, viewer: Viewer) -> dict[Outcome, int]:
    """Counts everything from indexes alone, then moves the fewer messages that have another outcome."""
    readable = select(func.count()).where(viewer.reads(messages.c.channel_id))
    stored, erased, noise = (
        connection.scalar(readable.where(which)) or 0 for which in (true(), IS_ERASED, IS_KEPT_NOISE)
    )
    counts = dict.fromkeys(Outcome, 0) | {Outcome.NOISE: noise, Outcome.NO_FACT: stored - erased - noise}

    def move_to(outcome: Outcome, *conditions: ColumnElement[bool]) -> None:
        # "+ 0": go by the conditions, not by the channels.
        counted = select(func.count(), func.count().filter(messages.c.is_noise))
        counted = counted.where(viewer.reads(messages.c.channel_id + 0), ~messages.c.is_erased, *conditions)
        total, noise = connection.execute(counted).one()
        counts[outcome] += total
        counts[Outcome.NOISE] -= noise
        counts[Outcome.NO_FACT] -= total - noise

    unread = {Outcome.PENDING: WindowState.PENDING, Outcome.FAILED: WindowState.FAILED}
    for outcome, state in unread.items():
        move_to(outcome, messages.c.window_id.in_(select(windows.c.id).filter_by(state=state)))
    withdrawn = select(facts.c.id).filter_by(status=Status.WITHDRAWN)
    cited = select(fact_source_links.c.message_id).where(fact_source_links.c.fact_id.not_in(withdrawn))
    unread_windows = select(windows.c.id).where(windows.c.state.in_(unread.values()))
    is_read = func.coalesce(messages.c.window_id, 0).not_in(unread_windows)
    move_to(Outcome.EVIDENCE, messages.c.id.in_(cited), is_read)
    return counts


def count_failures(connection: Connection, viewer: Viewer, limit: int) -> list[tuple[str, int]]:
    """Each error with its number of failed windows, the commonest first."""
    readable = viewer.reads(windows.c.channel_id + 0)  # "+ 0": go by the few windows in that state
    failed = select(windows.c.error, func.count()).where(windows.c.state == WindowState.FAILED, readable)
    rows = connection.execute(failed.group_by(windows.c.error).order_by(func.count().desc()).limit(limit))
    return [(error, count) for error, count in rows]
