"""The network's inputs and outputs, the same in training and in use."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from memory.consolidation.local.lines import Line, Tag
from memory.facts.vocabulary import Kind

START_TOKEN, END_TOKEN = 2, 3
MAX_LINE_TOKENS = 80
MAX_CLAIM_TOKENS = 56
PASSAGE_TOKENS = 200
LINES_BEFORE, LINES_AFTER = 2, 1
# Neighbouring passages overlap, so where lines are long, more are judged at once and fewer are read twice.
PASSAGE_LINES, MAX_PASSAGE_TOKENS, LONG_LINE_TOKENS = 10, 360, 30
KINDS = tuple(Kind)

Tokenize = Callable[[str], Sequence[int]]
Floats = NDArray[np.float32]

_LINK = re.compile(r"https?://([^/\s]+)\S*")


class Act(IntEnum):
    """What a line does."""

    CHATTER = 0
    STATES = 1
    SUPPORTS = 2
    REPEATS = 3
    REPORTS_DONE = 4
    MISLEADS = 5


class Flag(IntEnum):
    CHANGES_SOMETHING = 0
    HOLDS_SEVERAL_FACTS = 1
    SAID_BY_OWNER = 2


class Note(IntEnum):
    """What a spoken sentence is to someone who takes the minutes."""

    INFORMS = 0
    IS_KEY = 1
    INTRODUCES = 2
    LACKS_SUBJECT = 3
    OPENS_TOPIC = 4


class Bearing(IntEnum):
    """How a newer claim bears on an older one."""

    UNRELATED = 0
    REPLACES = 1
    REPEATS = 2
    FULFILS = 3


@dataclass(frozen=True, slots=True)
class Tokens:
    """One line, clause by clause."""

    clauses: tuple[Sequence[int], ...]
    tags: tuple[Tag, ...]
    speaker: int

    @property
    def ids(self) -> list[int]:
        return [START_TOKEN, *chain.from_iterable(self.clauses), END_TOKEN]


def line_tokens(line: Line, tokenize: Tokenize) -> Tokens:
    room, kept = MAX_LINE_TOKENS, []
    for clause in line.clauses:
        kept.append(tokenize(_LINK.sub(r"\1", clause))[:room])
        room -= len(kept[-1])
    return Tokens(tuple(kept), line.tags, line.message.author.id)


def claim_tokens(quotes: Sequence[str], tag: Tag, tokenize: Tokenize) -> Tokens:
    return Tokens((tokenize(_LINK.sub(r"\1", " | ".join(quotes)))[:MAX_CLAIM_TOKENS],), (tag,), 0)


def cut_passages(lines: Sequence[Tokens]) -> list[tuple[range, range]]:
    """Attention is quadratic, so a long window is read in parts: (the lines shown, the lines judged)."""
    sizes = [len(line.ids) for line in lines]
    parts, start, used = [], 0, 0
    for end, size in enumerate(sizes, 1):
        used += size
        is_full = used >= (PASSAGE_TOKENS if end - start >= PASSAGE_LINES else MAX_PASSAGE_TOKENS)
        if end == len(lines) or (is_full and sum(sizes[end : end + 8]) > PASSAGE_TOKENS // 4):
            before = 1 if sizes[start - 1] >= LONG_LINE_TOKENS else LINES_BEFORE
            shown = range(max(start - before, 0), min(end + LINES_AFTER, len(lines)))
            parts.append((shown, range(start, end)))
            start, used = end, 0
    return parts


def network_inputs(passages: Sequence[Sequence[Tokens]]) -> dict[str, NDArray[np.int64] | Floats]:
    """Padded to one shape. Padding belongs to no line."""
    count, height = len(passages), max(map(len, passages))
    length = max(sum(len(line.ids) for line in passage) for passage in passages)
    ids, positions = np.zeros((2, count, length), np.int64)
    members = np.zeros((count, length, height), np.float32)
    tags = np.zeros((count, height, len(Tag)), np.float32)
    speakers = np.zeros((count, height), np.int64)
    for row, passage in enumerate(passages):
        start = 0
        for number, line in enumerate(passage):
            place = slice(start, start + len(line.ids))
            ids[row, place], positions[row, place] = line.ids, np.arange(place.stop - start)
            members[row, place, number] = tags[row, number, list(line.tags)] = 1
            speakers[row, number], start = line.speaker, place.stop
    return {"ids": ids, "positions": positions, "members": members, "tags": tags, "speakers": speakers}
