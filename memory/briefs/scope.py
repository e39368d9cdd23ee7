"""What a recap covers, worked out from what the asker typed."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from memory.access.tables import channels
from memory.access.viewer import Viewer, find_channels
from memory.briefs.meetings import Meeting, list_meetings, meetings_called
from memory.briefs.tables import recaps_taken
from memory.db.columns import among, now
from memory.diary.tables import messages
from memory.errors import BadInputError, NotFoundError
from memory.periods import BEGINNING, Period, find_period

LONGEST_DEFAULT = timedelta(days=7)
MAX_REQUEST_CHARS = 400
SUGGESTED_MEETINGS = 5
_INSTANT = timedelta(microseconds=1)
_CHANNEL_LINK = re.compile(r"<#(\d+)>")  # as Discord completes a typed #name
_EVERYTHING = ("all", "everything", "everywhere")


@dataclass(frozen=True, slots=True)
class Scope:
    start: datetime
    end: datetime  # not included
    channel_ids: frozenset[int] | None = None  # None for all that the viewer reads
    meeting: Meeting | None = None
    namesakes: int = 0  # older meetings that the request matched as well

    @classmethod
    def of_meeting(cls, meeting: Meeting, namesakes: int = 0) -> "Scope":
        place = frozenset([meeting.channel_id])
        return cls(meeting.started_at, meeting.ended_at + _INSTANT, place, meeting, namesakes)

    @property
    def bookmark(self) -> str:
        """Short, and free of people's words: it goes into buttons and the outbox."""
        if self.meeting:
            return str(self.meeting.id)
        times = [(moment - BEGINNING) // _INSTANT for moment in (self.start, self.end)]
        return ":".join(map(str, [*times, *sorted(self.channel_ids or ())]))

    def channels(self, connection: Connection, viewer: Viewer) -> frozenset[int]:
        """A channel brings the transcripts that were shared with it."""
        if self.channel_ids is None:
            return viewer.channel_ids
        own = self.channel_ids & viewer.channel_ids
        shared = connection.scalars(select(channels.c.id).where(among(channels.c.audience_id, own)))
        return own | (frozenset(shared) & viewer.channel_ids)

    def covers(self, connection: Connection, viewer: Viewer) -> ColumnElement[bool]:
        """A condition on messages."""
        here = among(messages.c.channel_id, self.channels(connection, viewer)) & ~messages.c.is_erased
        if self.meeting:
            return here & (messages.c.meeting_id == self.meeting.id)
        return here & (messages.c.said_at >= self.start) & (messages.c.said_at < self.end)


@dataclass(frozen=True, slots=True)
class Request:
    """A recap as asked for. Whatever is missing takes its default."""

    channel_ids: frozenset[int] | None = None
    period: Period | None = None
    meetings: tuple[Meeting, ...] = ()

    def scope(self) -> Scope | None:
        if self.meetings:
            return Scope.of_meeting(self.meetings[0], len(self.meetings) - 1)
        return Scope(self.period.start, self.period.end, self.channel_ids) if self.period else None


def parse_request(connection: Connection, viewer: Viewer, text: str, given: Request) -> Request:
    """The text may name a meeting, a #channel and a period. It adds to what is `given` already."""
    if len(text) > MAX_REQUEST_CHARS:
        raise BadInputError(f"Name a meeting, a channel or a period in {MAX_REQUEST_CHARS} characters.")
    if not (text := " ".join(_CHANNEL_LINK.sub(r"#\1", text).split())):
        return given
    known = list_meetings(connection, viewer.within(given.channel_ids or viewer.channel_ids))
    if not text.startswith("#") and (named := _held_in(given.period, meetings_called(text, known))):
        return replace(given, meetings=named)
    if period := find_period(text, now().astimezone(viewer.timezone)):
        given = replace(given, period=period)
        text = re.sub(
            rf"(?i)(?:\b(?:from|between|in|on|of|for) )?{re.escape(period.words)}(?:['’]s)?", "", text
        )
    if not (text := text.strip(' ,"“”')) or text.lower() in _EVERYTHING:
        return given
    if not text.startswith("#") and (named := _held_in(given.period, meetings_called(text, known))):
        return replace(given, meetings=named)
    try:
        return replace(given, channel_ids=find_channels(connection, viewer, text))
    except NotFoundError:
        if text.startswith("#"):
            raise
        latest = ", ".join(meeting.title for meeting in known[:SUGGESTED_MEETINGS])
        hint = f"The latest meetings: {latest}." if known else 'Try "#channel" or "since monday".'
        raise NotFoundError(f"No meeting, channel or period matches {text!r}. {hint}") from None


def from_bookmark(connection: Connection, viewer: Viewer, bookmark: str) -> Scope:
    for meeting in list_meetings(connection, viewer) if bookmark.isdecimal() else ():
        if bookmark == str(meeting.id):
            return Scope.of_meeting(meeting)
    if not re.fullmatch(r"(?:-?\d{1,16}:)\d{1,16}(?::\d{1,9})*", bookmark):
        raise NotFoundError("That recap is gone. Ask for it again.")
    start, end, *channel_ids = map(int, bookmark.split(":"))
    return Scope(BEGINNING + start * _INSTANT, BEGINNING + end * _INSTANT, frozenset(channel_ids) or None)


def period_since(text: str, viewer: Viewer) -> Period:
    moment = now().astimezone(viewer.timezone)
    if (period := find_period(text[:MAX_REQUEST_CHARS], moment)) is None:
        raise BadInputError(f"{text[:40]!r} is not a time. Try monday, 3d, last week or 2024-03-05.")
    return replace(period, end=max(moment, period.end))


def since_last_seen(connection: Connection, viewer: Viewer, channel_ids: frozenset[int] | None) -> Scope:
    """Since the asker last spoke there or took a recap. Speaking in one channel is not reading them all."""
    end = now()
    seen: list[datetime | None] = [end - LONGEST_DEFAULT]
    if channel_ids and viewer.person_id:
        spoke = select(func.max(messages.c.said_at)).filter_by(author_id=viewer.person_id)
        spoke = spoke.where(among(messages.c.channel_id, channel_ids), messages.c.said_at > seen[0])
        took = select(func.max(recaps_taken.c.at)).filter_by(person_id=viewer.person_id)
        seen += map(connection.scalar, [spoke, took.where(among(recaps_taken.c.channel_id, channel_ids))])
    return Scope(max(filter(None, seen)) + _INSTANT, end, channel_ids)


def latest_week(connection: Connection, viewer: Viewer, channel_ids: frozenset[int] | None) -> Scope:
    """The week up to the newest message, since an export may be years old."""
    here = among(messages.c.channel_id, Scope(now(), now(), channel_ids).channels(connection, viewer))
    end = connection.scalar(select(func.max(messages.c.said_at)).where(here, ~messages.c.is_erased)) or now()
    return Scope(end - LONGEST_DEFAULT, end + _INSTANT, channel_ids)


def note_recap(connection: Connection, person_id: int, scope: Scope) -> None:
    for channel_id in scope.channel_ids or ():
        taken = {"person_id": person_id, "channel_id": channel_id}
        connection.execute(delete(recaps_taken).filter_by(**taken))
        connection.execute(insert(recaps_taken).values(**taken, at=scope.end))


def _held_in(period: Period | None, meetings: list[Meeting]) -> tuple[Meeting, ...]:
    return tuple(one for one in meetings if not period or period.start <= one.started_at < period.end)
