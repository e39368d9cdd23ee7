"""Transcripts made of timed cues: WebVTT, SubRip, Meet's .sbv, and Teams' older Word layout."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bot.importers.meetings.speech import (
    CLOCK,
    UNKNOWN_SPEAKER,
    Cue,
    Transcript,
    ends_sentence,
    is_name,
    seconds_of,
    split_label,
)

_TIMING = re.compile(rf"({CLOCK})(?: ?--> ?|,)({CLOCK})(?: \w+:\S+){{0,8}}")
_BAD_TIMING = re.compile(r"\d\S*:\S* ?--> ?\S*")
_CUE_NUMBER = re.compile(r"\d+|[0-9a-f-]{36}(/\d+-\d+)?")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]{1,80})>")
_STYLING = re.compile(r"</?(?:[bciuv]|font|lang|rt|ruby)(?:[. ][^<>]{0,80})?>|<[\d:.]{5,12}>|\{\\an\d\}")
_BRACKETED_NAME = re.compile(r"[(\[](.{1,80})[)\]]")
_ENTITY = re.compile(r"&#?\w{1,8};")
_NOT_SPEECH = re.compile(r"NOTE( |$)|(STYLE|REGION)$")


@dataclass(slots=True)
class _Block:
    line_number: int
    start: float | None
    end: float | None
    lines: list[str] = field(default_factory=list)


def parse_captions(lines: Sequence[str]) -> Transcript | None:
    first = next((index for index, line in enumerate(lines) if _is_timing(line)), None)
    if first is None or not any(map(_TIMING.fullmatch, lines)):
        return None
    above = [line for line in lines[:first] if line]
    is_numbered = bool(above and _CUE_NUMBER.fullmatch(above[-1]))
    is_webvtt = any(line.startswith("WEBVTT") for line in above)
    blocks = list(_blocks(lines, is_numbered))
    names_have_a_line = not (is_webvtt or is_numbered) and _mostly_open_with_a_name(blocks)
    has_voices = any(_VOICE.search(line) for line in lines)
    cues = [
        Cue(speaker.strip(), text, block.start, block.end)
        for block in blocks
        for speaker, markup in (_voices(block) if has_voices else _labelled(block, names_have_a_line))
        if (text := _plain(markup))
    ]
    bad_time_lines = [block.line_number for block in blocks if block.start is None]
    return Transcript(_heading(above), _name_the_unnamed(cues), bad_time_lines=bad_time_lines)


def _is_timing(line: str) -> bool:
    return bool(_TIMING.fullmatch(line) or (len(line) < 80 and _BAD_TIMING.fullmatch(line)))


def _heading(above: Sequence[str]) -> list[str]:
    heading: list[str] = []
    for line in above:
        if line.startswith("WEBVTT"):  # a title may follow on the same line; settings and notes come after it
            return [*heading, line.removeprefix("WEBVTT").strip(" -")]
        heading.append(line)
    return heading


def _blocks(lines: Sequence[str], is_numbered: bool) -> Iterator[_Block]:
    starts = [index for index, line in enumerate(lines) if _is_timing(line)]
    for start, stop in pairwise([*starts, len(lines)]):
        timing = _TIMING.fullmatch(lines[start])
        begins, ends = (seconds_of(timing[1]), seconds_of(timing[2])) if timing else (None, None)
        body = lines[start + 1 : stop]
        spoken = _without_notes(body)
        if stop < len(lines) and spoken:
            labels_next_cue = len(body) > 1 and body[-1] == spoken[-1] and not body[-2] and len(spoken) > 1
            if labels_next_cue or (is_numbered and _CUE_NUMBER.fullmatch(spoken[-1])):
                spoken.pop()
        yield _Block(start + 1, begins, ends, spoken)


def _without_notes(body: Sequence[str]) -> list[str]:
    spoken, in_note = [], False
    for previous, line in pairwise(["-->", *body]):
        if not previous:
            in_note = _NOT_SPEECH.match(line) is not None
        if line and not in_note:
            spoken.append(line)
    return spoken


def _mostly_open_with_a_name(blocks: Sequence[_Block]) -> bool:
    openers = [block.lines[0] for block in blocks if len(block.lines) > 1]
    return 2 * sum(is_name(line) and ":" not in line for line in openers) > len(blocks)


def _voices(block: _Block) -> list[tuple[str, str]]:
    pieces = ["", *_VOICE.split(" ".join(block.lines))]
    return [(_plain(name), text) for name, text in zip(pieces[::2], pieces[1::2], strict=True)]


def _labelled(block: _Block, names_have_a_line: bool) -> list[tuple[str, str]]:
    first, *rest = [
        _STYLING.sub("", line).removeprefix(">> ").removeprefix("- ") for line in block.lines or [""]
    ]
    bracketed = _BRACKETED_NAME.fullmatch(first)  # Meet's recordings
    if rest and is_name(first) and (bracketed or names_have_a_line):
        return [(bracketed[1] if bracketed else first, " ".join(rest))]
    speaker, opening = (None if names_have_a_line else split_label(first)) or ("", first)
    return [(_plain(speaker), " ".join([opening, *rest]))]


def _plain(markup: str) -> str:
    # Only whole entities: Zoom escapes nothing, and html.unescape alone would spoil "?a=1&copy=2".
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _STYLING.sub("", markup)).split())


def _name_the_unnamed(cues: Sequence[Cue]) -> list[Cue]:
    """Some files name a speaker only at a change. In the others, no name means that nobody knows."""
    names = [cue.speaker for cue in cues if cue.speaker]
    names_every_cue = any(earlier == later for earlier, later in pairwise(names))
    named: list[Cue] = []
    for cue in cues:
        continues = bool(named) and not (names_every_cue and ends_sentence(named[-1].text))
        named.append(
            replace(cue, speaker=cue.speaker or (named[-1].speaker if continues else UNKNOWN_SPEAKER))
        )
    return named
