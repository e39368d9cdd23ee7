"""Has the local model read a meeting as someone taking its minutes would, a sentence at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock

from cachetools import LRUCache, cached

from memory.briefs.titles import title_in
from memory.consolidation.interface import Teammate, Window, WindowMessage
from memory.consolidation.local.clauses import Span
from memory.consolidation.local.extractor import LocalExtractor
from memory.consolidation.local.passages import Floats, Note
from memory.diary.chairs import chair_of
from memory.diary.reads import Message

REMEMBERED_MEETINGS = 16


@dataclass(frozen=True, slots=True)
class Marks:
    """They hold no words, so they can be kept after an erasure."""

    turn: int
    span: Span  # in the turn
    notes: Floats  # the chance of each Note
    title: Span  # in the sentence: the words likeliest to name a topic
    title_chance: float


@dataclass(frozen=True, slots=True)
class Sentence:
    message: Message
    marks: Marks

    @property
    def text(self) -> str:
        return self.message.text[slice(*self.marks.span)]

    @property
    def title(self) -> str:
        return self.text[slice(*self.marks.title)]

    @property
    def worth(self) -> float:
        return (self.chance(Note.INFORMS) + self.chance(Note.IS_KEY)) / 2

    def chance(self, note: Note) -> float:
        return float(self.marks.notes[note])


def take_minutes(turns: Sequence[Message]) -> list[Sentence]:
    return [Sentence(turns[marks.turn], marks) for marks in _marks_of(turns)]


def _digest(turns: Sequence[Message]) -> bytes:
    return sha256(ascii([(turn.author_id, turn.text) for turn in turns]).encode()).digest()


@cached(LRUCache(REMEMBERED_MEETINGS), _digest, Lock())
def _marks_of(turns: Sequence[Message]) -> list[Marks]:
    said = tuple(
        WindowMessage(place, Teammate(turn.author_id, "", turn.author), turn.said_at, turn.text)
        for place, turn in enumerate(turns)
    )
    chair_id = chair_of(turn.author_id for turn in turns)
    (readings,) = LocalExtractor().read([Window(0, 0, "", said, is_meeting=True, chair_id=chair_id)])
    return [
        Marks(one.line.message.id, one.line.span, one.notes, *title_in(one.line.text, one.titles))
        for one in readings
    ]
