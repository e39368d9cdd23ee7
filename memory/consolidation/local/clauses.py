"""Cut text into sentences and clauses. Spans index the original, so quotes stay exact."""

import re
from typing import NamedTuple

HAN = "\u4e00-\u9fff"

_ABBREVIATIONS = r"(?<!\b[a-z]\.[a-z]\.)(?<!\b(?:vs|mr|ms|dr|st)\.)(?<!\bmrs\.)(?<!\bapprox\.)"
_SENTENCE_END = re.compile(
    rf"(?<=[.!?;…]){_ABBREVIATIONS}\s+|(?<=[。！？；])(?![。！？”」）])\s*|\n\s*", re.I
)
# Captions put a full stop at a pause and carry on in lower case, and mark a restart with an ellipsis.
_SPOKEN_SENTENCE_END = re.compile(rf"(?<=[.!?])(?i:{_ABBREVIATIONS})\s+(?=[^a-z])|(?<=[。！？])|\n+")
_PAUSE = rf"(?<=[,:])\s+(?!\d{{4}}\b)|(?<=[，：])\s*|(?<=[{HAN}])(?<!\d[{HAN}]) +(?=[{HAN}])|(?<= [-–—]) "
_CLAUSE_END = re.compile(f"{_SENTENCE_END.pattern}|{_PAUSE}", re.I)
_COMMON = frozenset(
    "the and for that this with from are was has have will its not but you our they them then than".split()  # noqa: SIM905
)


class Span(NamedTuple):
    start: int
    end: int


def sentences(text: str, within: Span) -> list[Span]:
    return _cut(text, within, _SENTENCE_END)


def spoken_sentences(text: str, within: Span) -> list[Span]:
    return _cut(text, within, _SPOKEN_SENTENCE_END)


def clauses(text: str, within: Span) -> list[Span]:
    return _cut(text, within, _CLAUSE_END)


def is_chinese(text: str) -> bool:
    """Chinese chat is full of English terms, while English chat has at most a Chinese name or two."""
    return 2 * len(re.findall(f"[{HAN}]", text)) > len(re.findall("[A-Za-z]+", text))


def width(text: str) -> int:
    """Length in Latin letters' worth of content."""
    return len(text) + 2 * len(re.findall(f"[{HAN}]", text))


def content_words(text: str) -> set[str]:
    """Word beginnings, numbers and Chinese character pairs."""
    words = {word[:5] for word in re.findall(r"[a-z]{3,}|\d+", text.lower()) if word not in _COMMON}
    return words | set(re.findall(f"(?=([{HAN}]{{2}}))", text))


def figures(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))


def _cut(text: str, within: Span, boundary: re.Pattern[str]) -> list[Span]:
    spans, start = [], within.start
    for gap in boundary.finditer(text, *within):
        spans.append(Span(start, gap.start()))
        start = gap.end()
    spans.append(Span(start, within.end))
    return [span for span in spans if text[span.start : span.end].strip()]
