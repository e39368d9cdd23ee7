"""Finds the words of a sentence that the local model takes for a topic's title."""

import re

from memory.briefs.phrases import subjects_of
from memory.consolidation.local.clauses import Span
from memory.consolidation.local.network import WEIGHTS, load_network
from memory.consolidation.local.passages import Floats
from memory.index.terms import CJK, STOP_WORDS

FAINTEST = 0.03
EDGE = 0.3  # of the likeliest token's chance
NO_TITLE = (Span(0, 0), 0.0)

_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:['’.,/-][^\W{CJK}]+)*")
_NAME = re.compile(r"[A-Z\d]|v\d")
_LAST_WORD_OF_CLAUSE = re.compile(r" [a-z]+(?=[,.?])")


def title_in(text: str, chances: Floats) -> tuple[Span, float]:
    """With its chance, given that of each token."""
    if chances.max(initial=0) < FAINTEST or "://" in text:  # the model is shown links shortened
        return NO_TITLE
    tokens = load_network(WEIGHTS).token_spans(text)
    chances = chances[: len(tokens)]
    first = last = int(chances.argmax())
    least = EDGE * chances[first]
    while first and chances[first - 1] >= least:
        first -= 1
    while last + 1 < len(chances) and chances[last + 1] >= least:
        last += 1
    title = _whole_name(text, tokens[first][0], tokens[last][1])
    return (title, float(chances[first : last + 1].mean())) if subjects_of(text[slice(*title)]) else NO_TITLE


def _whole_name(text: str, start: int, end: int) -> Span:
    """Whole words, without grammar at either end, and with the rest of a name that was cut."""
    words = list(_WORD.finditer(text))
    is_telling = [word[0].lower() not in STOP_WORDS for word in words]
    kept = [n for n, word in enumerate(words) if is_telling[n] and word.start() < end and word.end() > start]
    if not kept:
        return Span(0, 0)

    def continues(place: int, neighbour: int) -> bool:
        earlier, later = (words[n] for n in sorted((place, neighbour)))
        is_name = is_telling[neighbour] and bool(_NAME.match(words[neighbour][0]))
        return is_name and text[earlier.end() : later.start()] == " "

    first, last = kept[0], kept[-1]
    while first > 1 and continues(first, first - 1):  # a sentence's first capital makes no name
        first -= 1
    while last + 1 < len(words) and continues(last, last + 1):
        last += 1
    noun = _LAST_WORD_OF_CLAUSE.match(text, words[last].end())
    return Span(words[first].start(), noun.end() if noun and subjects_of(noun[0]) else words[last].end())
