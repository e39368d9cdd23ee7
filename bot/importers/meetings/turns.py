"""Captions break in mid-sentence and documents run on for paragraphs. Both become sentence-sized turns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bot.importers.meetings.speech import Cue, ends_sentence

_SHORT_TURN = 60  # characters; "Yes." belongs with the sentence after it
_LONG_TURN = 400
_LONGEST_PAUSE_SECONDS = 10
_SENTENCE_BREAK = re.compile(r"[.?!] |[。？！]")


def into_turns(cues: Iterable[Cue]) -> list[Cue]:
    turns: list[Cue] = []
    for cue in (piece for whole in cues for piece in _split(whole)):
        if turns and _continues(turns[-1], cue):
            turns[-1] = replace(turns[-1], text=f"{turns[-1].text} {cue.text}", end=cue.end)
        else:
            turns.append(cue)
    return turns


def _continues(turn: Cue, cue: Cue) -> bool:
    if cue.speaker != turn.speaker or len(turn.text) + len(cue.text) > _LONG_TURN:
        return False
    last_heard = turn.start if turn.end is None else turn.end
    if cue.start is not None and last_heard is not None and cue.start - last_heard > _LONGEST_PAUSE_SECONDS:
        return False
    # Zoom ends many cues with a full stop and then carries on in lower case.
    return len(turn.text) < _SHORT_TURN or not ends_sentence(turn.text) or cue.text[0].islower()


def _split(cue: Cue) -> Iterator[Cue]:
    position = 0
    while position < len(cue.text):
        stop = position + _length_of_next_piece(cue.text[position : position + _LONG_TURN + 1])
        if text := cue.text[position:stop].strip():
            yield replace(cue, text=text, start=_time_at(cue, position))
        position = stop


def _length_of_next_piece(text: str) -> int:
    if len(text) <= _LONG_TURN:
        return len(text)
    breaks = [found.end() for found in _SENTENCE_BREAK.finditer(text)]
    return breaks[-1] if breaks else text.rfind(" ") + 1 or _LONG_TURN


def _time_at(cue: Cue, position: int) -> float | None:
    if cue.start is None or cue.end is None:
        return cue.start
    return round(cue.start + max(cue.end - cue.start, 0) * position / len(cue.text), 3)
