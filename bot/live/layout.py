"""What the platforms' renderers share."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from bot.commands.reply import Block, Shape, Span
from memory.diary.masking import storable

MAX_URL_CHARS = 500
_WEB_URL = re.compile(r"https?://", re.IGNORECASE)


def link_of(span: Span) -> str | None:
    """An address that cannot break out of either platform's link markup."""
    if not (span.url and _WEB_URL.match(span.url)):
        return None
    url = quote(storable(span.url), safe=":/?&=#%@+,;")
    return url if len(url) <= MAX_URL_CHARS else None


def within(block: Block, limit: int, render: Callable[[Block], str]) -> str:
    """Renders a block, shortening its words until it fits. Markup is never cut."""
    kept = min(len(block.text), limit)
    while len(text := render(replace(block, spans=tuple(_first(block.spans, kept))))) > limit:
        kept = min(kept - 1, kept * limit // len(text))
    return text


def wrapped(text: str, mark: str) -> str:
    """Emphasis holds only within a line, and only with no space just inside its marks."""
    lines = (re.match(r"(\s*)(.*\S)?(\s*)", line) for line in text.split("\n"))
    return "\n".join(f"{m[1]}{mark}{m[2]}{mark}{m[3]}" if m[2] else m[0] for m in lines if m)


def longest_fit(blocks: Sequence[Block], fits: Callable[[Sequence[Block]], bool]) -> int:
    """At least one. A note stays with what it is about, and a heading with what follows it."""
    count = 1
    while count < len(blocks) and fits(blocks[: count + 1]):
        count += 1
    for end in range(count, max(count - 3, 0), -1):
        if end == len(blocks) or not (
            blocks[end].shape is Shape.NOTE or blocks[end - 1].shape is Shape.HEADING
        ):
            return end
    return count


def _first(spans: Sequence[Span], characters: int) -> Iterator[Span]:
    for span in spans:
        if len(span.text) > characters:
            yield replace(span, text=storable(span.text[:characters]) + "…")
            return
        characters -= len(span.text)
        yield replace(span, text=storable(span.text))
