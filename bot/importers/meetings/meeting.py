"""One meeting as diary events: a channel of its own, its speakers, their turns and their chat."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.importers.files import BadFileError, File
from bot.importers.meetings.naming import When, find_date, find_title, known_as, unclear_date
from bot.importers.meetings.speech import Transcript
from bot.importers.meetings.transcripts import MeetingFiles, load_chat, load_transcript
from bot.importers.meetings.turns import into_turns
from bot.importers.meetings.zoom_chat import ChatEntry, chat_events
from bot.importers.source import Assumed, Item, Source, Unreadable
from memory.diary.correcting import UNTITLED
from memory.diary.events import (
    ASIDE_PLACE,
    FILES_WORKSPACE,
    ChannelInfo,
    Correction,
    PersonInfo,
    Posted,
    Visibility,
)

_DAY_SECONDS = 24 * 3600
_EARLIEST_ARRIVAL_SECONDS = 6 * 3600
_NOON = 12 * 3600  # when the hour is unknown, this keeps the date the same in most zones


@dataclass(frozen=True, slots=True)
class MeetingHints:
    """What the person importing says. It overrides what the files say."""

    timezone: ZoneInfo
    day: date | None = None
    title: str | None = None
    audience_id: int | None = None
    is_one_of_many: bool = False  # one date must not move a whole folder of stored meetings


@dataclass(slots=True)
class _Meeting:
    fingerprint: str
    channel: str
    title: str
    start: datetime
    wall_clock_start: float  # seconds since midnight, for logs that go by the time of day
    chat_counts: Counter[float] = field(default_factory=Counter)

    def offset(self, seconds: float, by_wall_clock: bool) -> float:
        if not by_wall_clock:
            return seconds
        # Chat may begin before the recording does, and a meeting may run past midnight.
        since_start = seconds - self.wall_clock_start + _EARLIEST_ARRIVAL_SECONDS
        return since_start % _DAY_SECONDS - _EARLIEST_ARRIVAL_SECONDS

    def post(self, place: str, speaker: str, text: str, elapsed: float, offset: float | None) -> Posted:
        return Posted(
            channel=self.channel,
            source_id=f"{self.fingerprint[:8]}/{place}",
            author=speaker,
            said_at=self.start + timedelta(seconds=elapsed),
            text=text,
            meeting=self.title,
            offset_seconds=None if offset is None else max(offset, 0),
        )

    def post_chat(self, entry: ChatEntry, text: str) -> Posted:
        self.chat_counts[entry.seconds] += 1
        place = f"{ASIDE_PLACE}{entry.seconds:.0f}-{self.chat_counts[entry.seconds]}"
        offset = self.offset(entry.seconds, entry.by_wall_clock)
        return self.post(place, entry.speaker, text, offset, offset)


def read_meeting(files: MeetingFiles, hints: MeetingHints) -> Source:
    transcript = load_transcript(files.transcript) if files.transcript else Transcript([], [])
    problems = [
        Unreadable(
            f"{files.main.path}, line {number}", "cannot read the time; the words were kept without it"
        )
        for number in transcript.bad_time_lines
    ]
    chat: list[ChatEntry] = []
    for file in files.chats:
        try:
            chat += load_chat(file)
        except BadFileError as error:
            if not files.transcript:
                raise
            problems.append(error.unreadable)
    when, assumptions = _when(transcript.heading, files.main, hints)
    meeting = _describe(files.main, transcript, chat, when, hints)
    name = hints.title or known_as(files.main.path) or meeting.title
    channel = ChannelInfo(meeting.channel, name, Visibility.OPERATOR, audience_id=hints.audience_id)
    with_chat = " with its chat log" if chat and files.transcript else ""
    items = _items(meeting, transcript, chat, [*assumptions, *problems, channel], hints)
    return Source(f'"{meeting.title}" of {when.day}{with_chat}', FILES_WORKSPACE, items)


def _when(heading: Sequence[str], file: File, hints: MeetingHints) -> tuple[When, list[Assumed]]:
    found = find_date(heading, file.path)
    if hints.day:
        return When(hints.day, found.clock if found else None), []
    if found:
        return found, []
    day = datetime.fromtimestamp(file.modified, hints.timezone).date()
    unclear = unclear_date(heading, file.path)
    cause = f'"{unclear}" is not one clear date' if unclear else "no date was found"
    return When(day), [Assumed(f"{file.path}: {cause}, so the meeting is dated {day}, the day it was saved.")]


def _describe(
    file: File, transcript: Transcript, chat: Sequence[ChatEntry], when: When, hints: MeetingHints
) -> _Meeting:
    # By who said what, so that a copy is the same meeting whatever its name, date or line endings.
    said = [cue.speaker + cue.text for cue in transcript.cues] or [
        line for entry in chat for line in entry.lines
    ]
    fingerprint = hashlib.sha256("".join("".join(said).split()).encode()).hexdigest()[:24]
    # Uploaded to two channels, it is two meetings: each has its own readers.
    audience = "" if hints.audience_id is None else f"@{hints.audience_id}"
    if transcript.by_wall_clock:
        clock_start = transcript.cues[0].start or 0
    elif when.clock:
        clock_start = when.clock.hour * 3600 + when.clock.minute * 60 + when.clock.second
    else:
        clock_start = next((entry.seconds for entry in chat if entry.by_wall_clock), _NOON)
    zone = when.clock.tzinfo if when.clock and not transcript.by_wall_clock else None
    start = datetime.combine(when.day, time(), zone or hints.timezone) + timedelta(seconds=clock_start)
    if zone:  # the attendee's computer wrote the chat log in local time
        local = start.astimezone(hints.timezone)
        clock_start = local.hour * 3600 + local.minute * 60 + local.second
    title = hints.title or find_title(transcript.heading, file.path) or f"{UNTITLED}{when.day}"
    return _Meeting(
        fingerprint, f"meeting:{fingerprint}{audience}", title, start.astimezone(UTC), clock_start
    )


def _items(
    meeting: _Meeting,
    transcript: Transcript,
    chat: Sequence[ChatEntry],
    opening: Iterable[Item],
    hints: MeetingHints,
) -> Iterator[Item]:
    yield from opening
    speakers = [cue.speaker for cue in transcript.cues] + [
        entry.speaker for entry in chat if not entry.is_direct
    ]
    yield from (PersonInfo(speaker, speaker, speaker) for speaker in dict.fromkeys(speakers))
    events: list[Item] = [*_speech(meeting, transcript), *chat_events(chat, meeting.post_chat)]
    posts = [event for event in events if isinstance(event, Posted)]
    if posts and (hints.day or hints.title) and not hints.is_one_of_many:
        given = (hints.day is not None, bool(hints.title))
        yield Correction(meeting.channel, posts[0].source_id, posts[0].said_at, meeting.title, *given)
    yield from sorted(posts, key=lambda post: post.said_at)
    yield from (event for event in events if not isinstance(event, Posted))


def _speech(meeting: _Meeting, transcript: Transcript) -> Iterator[Posted]:
    elapsed = -1.0
    for number, turn in enumerate(into_turns(transcript.cues), start=1):
        offset = None if turn.start is None else meeting.offset(turn.start, transcript.by_wall_clock)
        # Turns with no time of their own, or that share one, still keep their order.
        elapsed = offset if offset is not None and offset > elapsed else elapsed + 1
        yield meeting.post(str(number), turn.speaker, turn.text, elapsed, offset)
