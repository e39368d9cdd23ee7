"""Meetings, recorded or held in chat: their titles, dates, speakers and audience."""

import re
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from memory.access.tables import channels, people
from memory.access.viewer import Viewer
from memory.diary.events import Visibility
from memory.diary.tables import meetings, messages
from memory.entities.names import name_key

_PART, _WHOLE_WORDS, _SAME = 1, 2, 3
_THE_LATEST = re.compile(r"(?:the )?(?:last |latest )?(?:meeting|call)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Meeting:
    id: int
    title: str
    channel_id: int
    channel: str
    started_at: datetime
    ended_at: datetime

    @property
    def minutes(self) -> int:
        return max(round((self.ended_at - self.started_at).total_seconds() / 60), 1)


def list_meetings(connection: Connection, viewer: Viewer) -> list[Meeting]:
    """Newest first. One whose words are all erased is gone."""
    said = select(messages.c.said_at).where(messages.c.meeting_id == meetings.c.id, ~messages.c.is_erased)
    first, last = (
        said.with_only_columns(end(messages.c.said_at)).scalar_subquery() for end in (func.min, func.max)
    )
    rows = connection.execute(
        select(meetings.c.id, meetings.c.title, channels.c.id, channels.c.name, first, last)
        .join_from(meetings, channels)
        .where(viewer.reads(meetings.c.channel_id))
    )
    held = [Meeting(*row) for row in rows if row[-1]]
    return sorted(held, key=lambda meeting: (meeting.started_at, meeting.id), reverse=True)


def meetings_called(name: str, known: list[Meeting], *, in_part: bool = True) -> list[Meeting]:
    """Those that match best, by title or by their channel's name, in whole or in part."""
    closeness = [max(_closeness(name, one.title), _closeness(name, one.channel) - 0.5) for one in known]
    best = max(closeness, default=0)
    if best < _SAME and not in_part:
        return []
    if best < _SAME and _THE_LATEST.fullmatch(name):
        return known[:1]
    return [meeting for meeting, score in zip(known, closeness, strict=True) if score == best > 0]


def speakers_of(connection: Connection, meeting: Meeting) -> list[str]:
    """Whoever said most comes first."""
    return list(
        connection.scalars(
            select(people.c.name)
            .join_from(messages, people)
            .where(messages.c.meeting_id == meeting.id, ~messages.c.is_erased, ~messages.c.is_automatic)
            .group_by(people.c.name)
            .order_by(func.count().desc(), people.c.name)
        )
    )


def audience_of(connection: Connection, viewer: Viewer, meeting: Meeting) -> str:
    channel = connection.execute(select(channels).filter_by(id=meeting.channel_id)).one()
    if channel.visibility is Visibility.EVERYONE:
        return "everyone"
    if channel.audience_id in viewer.channel_ids:
        return f"#{connection.scalar(select(channels.c.name).filter_by(id=channel.audience_id))}"
    return "the operator only" if channel.visibility is Visibility.OPERATOR else f"#{channel.name}"


def _closeness(name: str, known: str) -> float:
    if not (key := name_key(name)):
        return _SAME * (name == known)
    if key == name_key(known):
        return _SAME
    return _WHOLE_WORDS if _words(name) <= _words(known) else _PART * (key in name_key(known))


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold())) - {"the"}
