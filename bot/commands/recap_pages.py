"""Deals a recap's entries out into pages of one message each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from bot.commands.reply import Block, Shape, block

# With its header and footer, within a Discord embed's 4,096 characters and a Slack message's 50 blocks.
PAGE_CHARS = 3300
PAGE_BLOCKS = 34
TELLING_BLOCKS = 12  # a first page with this many does without what comes last
MARKUP_CHARS_PER_SPAN = 4


@dataclass(frozen=True, slots=True)
class Entry:
    blocks: list[Block]
    place: float = 0  # on its page; equal ones stay in order of importance
    under: Block | None = None  # a subheading, which it shares with its neighbours


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    entries: list[Entry]  # the most important first
    share: int = 1  # how many entries it gets for each round of the others
    outline: int = 0  # how many of them come before the first round
    comes_last: bool = False  # after every entry of the others

    def blocks(self) -> Iterator[Block]:
        if self.entries:
            yield block(Shape.HEADING, self.heading)
        for under, entries in groupby(sorted(self.entries, key=lambda one: one.place), lambda one: one.under):
            yield from filter(None, [under])
            yield from (line for entry in entries for line in entry.blocks)


def pages_of(sections: Sequence[Section], reserved_chars: int) -> Iterator[list[Section]]:
    """The sections take turns, so that a long one cannot crowd out the others."""
    turns = sorted(
        (section.comes_last, (position - section.outline) // section.share, number, position)
        for number, section in enumerate(sections)
        for position in range(len(section.entries))
    )
    page = [replace(section, entries=[]) for section in sections]
    is_first, lines = True, list[Block]()
    for comes_last, _, number, position in turns:
        page[number].entries.append(sections[number].entries[position])
        shown, lines = lines, _lines(page)
        is_full = sum(map(_size, lines)) > PAGE_CHARS - is_first * reserved_chars or len(lines) > PAGE_BLOCKS
        if shown and (is_full or (is_first and comes_last and len(shown) >= TELLING_BLOCKS)):
            left_over = page[number].entries.pop()
            yield page
            page, is_first = [replace(section, entries=[]) for section in sections], False
            page[number].entries.append(left_over)
            lines = _lines(page)
    yield page


def _lines(page: Sequence[Section]) -> list[Block]:
    return [line for section in page for line in section.blocks() if line.shape is not Shape.HEADING]


def _size(line: Block) -> int:
    return sum(len(span.text) + len(span.url or "") + MARKUP_CHARS_PER_SPAN for span in line.spans)
