"""Cuts a draft's text into sentences, each with the facts that it cites, as in [F12]."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from memory.consolidation.local.clauses import Span, sentences

CITATION = re.compile(r"\[F\d{1,9}(?:, ?F\d{1,9})*]")
_STOP = "[.!?;…。！？；]"
_CITED_AFTER_THE_STOP = re.compile(rf"(?<!{_STOP})({_STOP}+)((?: ?{CITATION.pattern})+)")


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    text: str
    cites: tuple[int, ...]

    @property
    def words(self) -> str:
        return CITATION.sub("", self.text)


def passages_of(text: str) -> list[Passage]:
    # A citation belongs to the sentence before it. The swap moves no other character.
    spans = sentences(_CITED_AFTER_THE_STOP.sub(r"\2\1", text), Span(0, len(text)))
    return [Passage(start, end, text[start:end], cited_in(text[start:end])) for start, end in spans]


def cited_in(text: str) -> tuple[int, ...]:
    return tuple(
        dict.fromkeys(int(digits) for one in CITATION.findall(text) for digits in re.findall(r"\d+", one))
    )


def without(text: str, is_unwanted: Callable[[Passage], bool], mark: str = "") -> str:
    pieces, kept_from = [], 0
    for passage in filter(is_unwanted, passages_of(text)):
        pieces += [text[kept_from : passage.start], mark]
        kept_from = passage.end
    return "".join([*pieces, text[kept_from:]])


def with_citations(statement: str, label: str) -> str:
    """Every sentence carries the citation, since that is how erasure finds it."""
    return " ".join(f"{passage.words.strip()} [{label}]" for passage in passages_of(statement))
