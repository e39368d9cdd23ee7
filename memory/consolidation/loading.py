"""Loads windows as an extractor reads them, and holds the noise gate."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, select

from config.settings import Settings
from memory.access.tables import channels, people
from memory.access.viewer import timezone_of
from memory.consolidation.interface import Teammate, Window, WindowMessage
from memory.db.columns import AnyRow, among
from memory.diary.chairs import chair_of
from memory.diary.events import is_aside
from memory.diary.noise import is_chatter
from memory.diary.tables import meetings, message_texts, messages, reactions, windows

CONTEXT_MESSAGES = 4
CONTEXT_REACH = timedelta(hours=18)

_MESSAGES = (
    select(messages, message_texts.c.text, people.c.handle, people.c.name, people.c.timezone)
    .add_columns(meetings.c.held_from)
    .join_from(messages, message_texts)
    .join(people, people.c.id == messages.c.author_id)
    .outerjoin(meetings, meetings.c.id == messages.c.meeting_id)
)
_IN_CHANNEL = _MESSAGES.where(messages.c.channel_id == bindparam("channel"))
_EARLIER = (
    _IN_CHANNEL.where(messages.c.said_at.between(bindparam("since"), bindparam("until")))
    .where(messages.c.window_id != bindparam("window"))
    .where(messages.c.thread.is_not_distinct_from(bindparam("thread", type_=messages.c.thread.type)))
    .where((messages.c.said_at < bindparam("until")) | (messages.c.id < bindparam("first")))
    .order_by(messages.c.said_at.desc(), messages.c.id.desc())
    .limit(CONTEXT_MESSAGES)
)


def load_windows(connection: Connection, settings: Settings, window_ids: Sequence[int]) -> list[Window]:
    own: dict[int, list[AnyRow]] = defaultdict(list)
    for row in connection.execute(_MESSAGES.where(among(messages.c.window_id, window_ids))):
        own[row.window_id].append(row)
    described = connection.execute(
        select(windows, channels.c.name, channels.c.workspace_id)
        .join(channels)
        .where(among(windows.c.id, window_ids))
        .order_by(windows.c.first_at, windows.c.id)
    ).all()
    everyone = {id_: _teammates_by_name(connection, id_) for id_ in {row.workspace_id for row in described}}
    shown = {window.id: _with_context(connection, window, own[window.id]) for window in described}
    emoji = _reactions_to(connection, [row.id for rows in shown.values() for row in rows])
    recordings = {row.meeting_id for rows in shown.values() for row in rows if _is_recorded(row)}
    chairs = {meeting_id: _chair_of(connection, meeting_id) for meeting_id in recordings}
    return [
        _window(window, shown[window.id], emoji, everyone[window.workspace_id], chairs, settings)
        for window in described
    ]


def is_promising(window: Window) -> bool:
    """The noise gate: a window of nothing but chatter, bots and joins costs no model call."""
    return any(not (m.is_context or m.is_automatic or is_chatter(m.text)) for m in window.messages)


def teammates_named_in(connection: Connection, workspace_id: int, text: str) -> list[Teammate]:
    return _named_in(text.lower(), _teammates_by_name(connection, workspace_id))


def _with_context(connection: Connection, window: AnyRow, own: list[AnyRow]) -> list[AnyRow]:
    if not own:
        return []
    first = min(own, key=_order_said)
    rows = list(own)
    if first.source_id != window.thread:
        place = {"channel": window.channel_id, "window": window.id, "thread": window.thread or None}
        span = {"since": first.said_at - CONTEXT_REACH, "until": first.said_at, "first": first.id}
        earlier = connection.execute(_EARLIER, place | span)
        rows += [row for row in earlier if row.meeting_id == first.meeting_id]
    answered = {window.thread, *(row.reply_to for row in own)} - {"", None, *(row.source_id for row in rows)}
    if answered:
        parents = _IN_CHANNEL.where(messages.c.source_id.in_(answered))
        rows += connection.execute(parents, {"channel": window.channel_id})
    return sorted(rows, key=_order_said)


def _is_recorded(row: AnyRow) -> bool:
    """Only a recording has speech's fragments; a meeting held in chat reads like chat."""
    return bool(row.meeting_id) and row.held_from is None


def _chair_of(connection: Connection, meeting_id: int) -> int | None:
    turns = select(messages.c.source_id, messages.c.author_id).filter_by(
        meeting_id=meeting_id, is_erased=False
    )
    in_order = connection.execute(turns.order_by(messages.c.said_at, messages.c.id))
    return chair_of(turn.author_id for turn in in_order if not is_aside(turn.source_id))


def _order_said(row: AnyRow) -> tuple[Any, int]:
    return row.said_at, row.id


def _reactions_to(connection: Connection, message_ids: Collection[int]) -> dict[int, list[str]]:
    on_message = (reactions.c.channel_id == messages.c.channel_id) & (
        reactions.c.source_id == messages.c.source_id
    )
    rows = connection.execute(
        select(messages.c.id, reactions.c.emoji)
        .join_from(messages, reactions, on_message)
        .join(people, people.c.id == reactions.c.person_id)
        .where(among(messages.c.id, message_ids), reactions.c.is_present, ~people.c.is_bot)
        .where(reactions.c.person_id != messages.c.author_id)
        .order_by(reactions.c.at, reactions.c.emoji)
    )
    emoji: dict[int, list[str]] = defaultdict(list)
    for message_id, name in rows:
        emoji[message_id].append(name)
    return emoji


def _teammates_by_name(connection: Connection, workspace_id: int) -> dict[str, list[Teammate]]:
    named: dict[str, list[Teammate]] = defaultdict(list)
    humans = select(people.c.id, people.c.handle, people.c.name).filter_by(
        workspace_id=workspace_id, is_bot=False
    )
    for teammate in (Teammate(*row) for row in connection.execute(humans)):
        for name in {teammate.handle.lower(), teammate.name.lower(), *teammate.name.lower().split()[:1]}:
            named[name].append(teammate)
    return named


def _named_in(text: str, everyone: dict[str, list[Teammate]]) -> list[Teammate]:
    """A name that several people share names nobody."""
    words = re.findall(r"[^\W\u4e00-\u9fff]+(?:[.-]\w+)*", text)
    names = {*words, *map(" ".join, zip(words, words[1:], strict=False))}  # noqa: RUF007
    for run in re.findall(r"[\u4e00-\u9fff]{2,}", text):
        names.update(run[start : start + size] for size in (2, 3) for start in range(len(run) - 1))
    return [everyone[name][0] for name in sorted(names & everyone.keys()) if len(everyone[name]) == 1]


def _window(
    window: AnyRow,
    rows: list[AnyRow],
    emoji: dict[int, list[str]],
    everyone: dict[str, list[Teammate]],
    chairs: dict[int, int | None],
    settings: Settings,
) -> Window:
    ids = {row.source_id: row.id for row in rows}
    shown = tuple(
        WindowMessage(
            id=row.id,
            author=Teammate(row.author_id, row.handle, row.name),
            said_at=row.said_at.astimezone(timezone_of(row.timezone, settings)),
            text=row.text,
            reactions=tuple(emoji[row.id]),
            is_automatic=row.is_automatic,
            is_context=row.window_id != window.id,
            reply_to=ids.get(row.reply_to),
            is_aside=bool(row.meeting_id) and is_aside(row.source_id),
        )
        for row in rows
    )
    speakers = [message.author for message in shown if not message.is_automatic]
    named = _named_in("\n".join(row.text for row in rows).lower(), everyone)
    return Window(
        id=window.id,
        channel_id=window.channel_id,
        channel=window.name,
        messages=shown,
        teammates=tuple(dict.fromkeys([*speakers, *named])),
        is_thread=bool(window.thread),
        is_meeting=any(map(_is_recorded, rows)),
        chair_id=chairs.get(rows[-1].meeting_id) if rows else None,
    )
