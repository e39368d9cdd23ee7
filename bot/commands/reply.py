"""A reply that belongs to no interface. Every string in it is plain text, which each renderer escapes."""

from dataclasses import dataclass, field
from enum import Enum, auto


class Tone(Enum):
    PLAIN = auto()
    STRONG = auto()
    QUIET = auto()
    CODE = auto()
    WARNING = auto()


class Shape(Enum):
    HEADING = auto()
    TEXT = auto()
    ITEM = auto()  # of a list
    QUOTE = auto()
    NOTE = auto()  # small print under the block before


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    tone: Tone = Tone.PLAIN
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Button:
    """Pressing it runs a chat command as whoever pressed, so it grants nothing."""

    label: str
    command: str
    argument: str = ""  # short: ids, never people's words


@dataclass(frozen=True, slots=True)
class Block:
    shape: Shape
    spans: tuple[Span, ...]
    buttons: tuple[Button, ...] = ()

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True, slots=True)
class Reply:
    blocks: list[Block]
    data: object = field(default=None, compare=False)  # what `--json` prints

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)


def block(shape: Shape, *parts: str | Span, buttons: tuple[Button, ...] = ()) -> Block:
    return Block(
        shape, tuple(Span(part) if isinstance(part, str) else part for part in parts if part), buttons
    )


def say(*parts: str | Span) -> Reply:
    return Reply([block(Shape.TEXT, *parts)])


def strong(text: str) -> Span:
    return Span(text, Tone.STRONG)


def quiet(text: str, url: str | None = None) -> Span:
    return Span(text, Tone.QUIET, url)


def code(text: str) -> Span:
    return Span(text, Tone.CODE)


def warning(text: str) -> Span:
    return Span(text, Tone.WARNING)
