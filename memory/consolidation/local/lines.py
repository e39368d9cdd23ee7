"""A window as the model reads it: a line for each message, part of a long one, or spoken sentence."""

import re
from bisect import bisect
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import IntEnum, auto

from memory.consolidation.interface import Window, WindowMessage
from memory.consolidation.local.clauses import Span, clauses, sentences, spoken_sentences, width

MAX_LINE_WIDTH, MAX_SPOKEN_WIDTH = 320, 400
MIN_SPOKEN_WIDTH = 14  # "Yeah, okay."
MAX_MESSAGE_CHARS = 4000
CONTEXT_REACH = timedelta(hours=6)

_GAP_MINUTES = (5, 20, 120)
_ASSENT = re.compile(r"\+1|thumbs_?up|check|^ok|100|raised_hands|👍|✅|✔|☑|👌|💯|🙌")
_LAUGHTER = re.compile("joy|laugh|rofl|rolling|skull|smil|grin|clown|😂|🤣|😆|💀|😄|😅|🤡")
# Pasted code and quotations. "> 5 days" is a comparison.
_NEVER_READ = re.compile(r"```.*?(?:```|\Z)|(?:^|(?<=: ))>(?! ?\d).*?$", re.S | re.M)


class Tag(IntEnum):
    """What the model is told about a line besides its words."""

    NONE = 0
    CHAT = auto()
    SPEECH = auto()
    CLAIM = auto()
    OLDER_CLAIM = auto()
    NEWER_CLAIM = auto()
    SAME_MESSAGE = auto()
    AT_ONCE = auto()
    AFTER_MINUTES = auto()
    AFTER_PAUSE = auto()
    AFTER_HOURS = auto()
    ASSENTED = auto()
    LAUGHED_AT = auto()
    REPLY = auto()
    AUTOMATIC = auto()
    QUESTION = auto()
    ANSWER = auto()


@dataclass(frozen=True, slots=True)
class Line:
    message: WindowMessage
    span: Span
    tags: tuple[Tag, ...]

    @property
    def text(self) -> str:
        return self.message.text[self.span.start : self.span.end]

    @property
    def clauses(self) -> list[str]:
        return [self.message.text[start:end] for start, end in clauses(self.message.text, self.span)]


def window_lines(window: Window, by_sentence: Collection[int] = ()) -> list[Line]:
    """`by_sentence` names the messages to read one sentence at a time."""
    lines: list[Line] = []
    for message in _worth_reading(window):
        limit = 0 if message.id in by_sentence else MAX_LINE_WIDTH
        for span in _spoken_parts(message.text) if window.is_meeting else _parts(message.text, limit):
            tags = _tags(window, message, lines[-1].message if lines else None)
            lines.append(Line(message, span, tags))
    return lines


def as_separate_messages(lines: list[Line]) -> list[Line]:
    """The network expects the rest of a message to elaborate on its start, and not to settle more."""
    return [
        replace(line, tags=tuple(Tag.AT_ONCE if tag is Tag.SAME_MESSAGE else tag for tag in line.tags))
        for line in lines
    ]


def _worth_reading(window: Window) -> list[WindowMessage]:
    own = [message for message in window.messages if not message.is_context]
    if all(message.is_automatic for message in own):
        return []
    parents = {message.reply_to for message in own}
    return [
        message
        for message in window.messages
        if message.id in parents or own[0].said_at - message.said_at < CONTEXT_REACH
    ]


def _spoken_parts(text: str) -> list[Span]:
    whole = [sentence for stretch in _own_words(text) for sentence in spoken_sentences(text, stretch)]
    parts = _shortened(text, whole, MAX_SPOKEN_WIDTH)
    return [part for part in parts if width(text[slice(*part)]) >= MIN_SPOKEN_WIDTH]


def _parts(text: str, limit: int) -> list[Span]:
    """Whole sentences, joined while they fit the limit."""
    return [
        part
        for stretch in _own_words(text)
        for part in _joined(text, _shortened(text, sentences(text, stretch), MAX_LINE_WIDTH), limit)
    ]


def _own_words(text: str) -> Iterator[Span]:
    text, start = text[:MAX_MESSAGE_CHARS], 0
    for skipped in _NEVER_READ.finditer(text):
        yield Span(start, skipped.start())
        start = skipped.end()
    yield Span(start, len(text))


def _shortened(text: str, whole: list[Span], limit: int) -> list[Span]:
    spans = []
    for sentence in whole:
        is_long = width(text[slice(*sentence)]) > limit
        spans += _joined(text, clauses(text, sentence), limit) if is_long else [sentence]
    return spans


def _joined(text: str, spans: list[Span], limit: int) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and width(text[joined[-1].start : span.end]) <= limit:
            joined[-1] = Span(joined[-1].start, span.end)
        else:
            joined.append(span)
    return joined


def _tags(window: Window, message: WindowMessage, previous: WindowMessage | None) -> tuple[Tag, ...]:
    if window.is_meeting:  # where captions break says nothing
        gap = Tag.AT_ONCE
    elif previous is message:
        gap = Tag.SAME_MESSAGE
    elif previous is None:
        gap = Tag.AFTER_HOURS
    else:
        gap = Tag(
            Tag.AT_ONCE + bisect(_GAP_MINUTES, (message.said_at - previous.said_at) / timedelta(minutes=1))
        )
    marks = {
        Tag.ASSENTED: any(map(_ASSENT.search, message.reactions)),
        Tag.LAUGHED_AT: any(map(_LAUGHTER.search, message.reactions)),
        Tag.REPLY: message.reply_to is not None,
        Tag.AUTOMATIC: message.is_automatic,
    }
    return (
        Tag.SPEECH if window.is_meeting else Tag.CHAT,
        gap,
        *(tag for tag, holds in marks.items() if holds),
    )
