"""Transcripts laid out like a script: Teams' and Meet's documents, Zoom's saved captions, typed-up notes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.importers.meetings.speech import CLOCK, Cue, Transcript, is_name, seconds_of, split_label

_TIME = rf"(?P<time>{CLOCK})(?: ?(?P<half>[AaPp])\.?[Mm]\.?)?"
_WALL_CLOCK_LAYOUT = re.compile(rf"\[(?P<speaker>.{{1,80}})\] {_TIME}(?P<text>)")  # [Ana] 14:02:11
_TIMED_LAYOUTS = (
    _WALL_CLOCK_LAYOUT,
    re.compile(rf"[(\[]?{_TIME}[)\]]?(?: [-–])? (?P<speaker>[^:：]{{1,80}})(?::(?: |$)|：)(?P<text>.*)"),
    re.compile(rf"(?P<speaker>[^:]{{1,80}}?):? ?[(\[]{_TIME}[)\]]:?(?P<text>.*)"),  # Ana (0:03): words
    re.compile(rf"(?P<speaker>[^:]{{1,80}}?)(?: [-–|])? {_TIME}(?P<text>)"),  # Ana 0:03
)
_TIME_MARK = re.compile(rf"[(\[]?({CLOCK})[)\]]?")  # Meet puts one on a line of its own every few minutes
_HEADING_LABEL = re.compile(
    r"(meeting ?)?(title|topic|subject|name|date|time|start(ed| time)?|duration|location|agenda|attendees"
    r"|participants|present|transcript|notes|source|exported|generated|标题|主题|会议主题|日期|时间|参会人)?",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r".{0,80} (started|stopped) transcription|(Meeting|Transcription) ended after .{1,20}"
    r"|This editable transcript was computer generated.*"
)
_SPEECH_ENDING_IN_A_TIME = re.compile(
    r".*\b(at|by|to|until|till|is|for|from|around|about|before|after|say)", re.I
)
_MOST_HEADING_LINES = 30


def parse_dialogue(lines: Sequence[str], *, named_a_transcript: bool) -> Transcript | None:
    """Any text has a colon here and there, so this gives up on what does not read like a conversation."""
    lines = [line for line in lines if line and not _BOILERPLATE.fullmatch(line)]
    top = lines[:_MOST_HEADING_LINES]
    body_start = top.index("Transcript") + 1 if "Transcript" in top else 0  # Meet lists attendees above it
    heading, body = lines[:body_start], lines[body_start:]
    layout = max(_TIMED_LAYOUTS, key=lambda layout: _count(body, lambda line: _timed_cue(layout, line)))
    timed, labelled = _count(body, lambda line: _timed_cue(layout, line)), _count(body, _labelled_cue)
    if timed and timed >= labelled:
        above, cues = _read(body, lambda line: _timed_cue(layout, line))
        is_conversation = timed * 8 >= len(body)
        has_half_days = any(
            found["half"] for line in body if (found := layout.fullmatch(line)) and _timed_cue(layout, line)
        )
        by_wall_clock = layout is _WALL_CLOCK_LAYOUT or has_half_days
    else:
        above, cues = _read(body, _labelled_cue)
        turns = Counter(cue.speaker for cue in cues)
        says_so = named_a_transcript or any("transcript" in line.lower() for line in heading + above)
        takes_turns = len(turns) > 1 and len(cues) > len(turns)
        is_conversation = labelled * 4 >= len(body) - len(above) and (says_so or takes_turns)
        by_wall_clock = False
    if not (cues and is_conversation) or len(above) > _MOST_HEADING_LINES:
        return None
    return Transcript(heading + above, cues, by_wall_clock)


def _count(lines: Sequence[str], open_cue: Callable[[str], Cue | None]) -> int:
    return sum(open_cue(line) is not None for line in lines)


def _timed_cue(layout: re.Pattern[str], line: str) -> Cue | None:
    found = layout.fullmatch(line)
    if not found or not _is_speaker(speaker := found["speaker"].strip()):
        return None
    if not found["text"] and (
        _SPEECH_ENDING_IN_A_TIME.fullmatch(speaker) or re.search(r"\d{4}\W*$", speaker)
    ):
        return None  # "Let's say 10:30", or the date in a heading
    start = seconds_of(found["time"])
    if found["half"]:
        has_seconds = found["time"].count(":") == 2
        start = start * (1 if has_seconds else 60) % (12 * 3600) + (12 * 3600 if found["half"] in "Pp" else 0)
    return Cue(speaker, found["text"].strip(), start)


def _labelled_cue(line: str) -> Cue | None:
    label = split_label(line)
    return Cue(*label) if label and _is_speaker(label[0]) else None


def _is_speaker(text: str) -> bool:
    is_a_phrase = sum(word.islower() for word in text.split()) > 2  # "van der" is two
    return is_name(text) and not is_a_phrase and not _HEADING_LABEL.fullmatch(text)


def _is_speech_after_all(cue: Cue, said_so_far: list[str]) -> bool:
    """Under a speaker's name, a line like "Doors open 18:30" is what they said, and not the next speaker."""
    return said_so_far == [""] and not cue.text and not cue.speaker.istitle()


def _read(lines: Sequence[str], open_cue: Callable[[str], Cue | None]) -> tuple[list[str], list[Cue]]:
    """The lines above the first cue, and the cues. A line that opens no cue continues the last one."""
    above: list[str] = []
    opened: list[tuple[Cue, list[str]]] = []
    mark = None
    for line in lines:
        if time_mark := _TIME_MARK.fullmatch(line):
            mark = seconds_of(time_mark[1])
        elif (cue := open_cue(line)) and not (opened and _is_speech_after_all(cue, opened[-1][1])):
            opened.append((replace(cue, start=mark) if cue.start is None else cue, [cue.text]))
        else:
            (opened[-1][1] if opened else above).append(line)
    cues = [replace(cue, text=" ".join(said).strip()) for cue, said in opened]
    return above, [cue for cue in cues if cue.text]
