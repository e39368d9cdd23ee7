"""Reads messages, and what became of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, func, select

from memory.access.tables import channels, people
from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.diary.tables import WindowState, meetings, message_texts, messages, windows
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
    rows = connection.execute(_MESSAGES.where(among(messages.c.id, ids)))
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
    evidence = select(fact_source_links.c.message_id).join(facts).where(facts.c.status != Status.WITHDRAWN)
    outcome = case(
        (windows.c.state == WindowState.PENDING, Outcome.PENDING.value),
        (windows.c.state == WindowState.FAILED, Outcome.FAILED.value),
        (messages.c.id.in_(evidence), Outcome.EVIDENCE.value),
        (messages.c.is_noise, Outcome.NOISE.value),
        else_=Outcome.NO_FACT.value,
    ).label("outcome")
    counted = connection.execute(
        select(outcome, func.count())
        .select_from(messages.outerjoin(windows, windows.c.id == messages.c.window_id))
        .where(viewer.reads(messages.c.channel_id), ~messages.c.is_erased)
        .group_by("outcome")
    )
    return dict.fromkeys(Outcome, 0) | {Outcome(name): count for name, count in counted}
