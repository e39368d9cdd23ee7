"""How facts, messages, dates and numbers read in every reply."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from bot.commands.reply import Block, Button, Shape, Span, block, code, quiet, warning
from memory.access.viewer import Viewer
from memory.diary.reads import Message
from memory.facts.reads import Fact
from memory.facts.vocabulary import Status, fact_label

MAX_QUOTE_CHARS = 280


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str], limit: int) -> str:
    others = f" and {counted(len(names) - limit, 'other')}" if len(names) > limit else ""
    return ", ".join(names[:limit]) + others


def shorten(text: str, limit: int = MAX_QUOTE_CHARS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def day(when: date, viewer: Viewer) -> str:
    if isinstance(when, datetime):
        when = when.astimezone(viewer.timezone)
    return f"{when.day} {when:%b %Y}"


def place_of(message: Message) -> str:
    if message.meeting and message.offset_seconds is not None:
        return f"{message.meeting} at {timedelta(seconds=int(message.offset_seconds))}"
    return message.meeting or f"#{message.channel}"


def source_of(message: Message, viewer: Viewer) -> Span:
    """Who, where and when, linked to the message."""
    return quiet(f"{message.author}, {place_of(message)}, {day(message.said_at, viewer)}", message.url)


def quote_block(message: Message, viewer: Viewer, quote: str | None = None, mark: str = "") -> Block:
    marked = warning(f"[{mark}] ") if mark else ""
    return block(
        Shape.QUOTE, marked, f"“{shorten(quote or message.text)}” ", quiet("— "), source_of(message, viewer)
    )


def marks_of(fact: Fact, viewer: Viewer) -> list[str]:
    """Whatever should give a reader pause."""
    standing = fact.standing
    marks = []
    if fact.status is Status.ARCHIVED and standing.replaced_by:
        marks.append(f"replaced by {fact_label(standing.replaced_by)}")
    elif fact.status is not Status.ACTIVE:
        marks.append(fact.status.value)
    if standing.disputes:
        marks.append("disputed by " + ", ".join(map(fact_label, standing.disputes)))
    if standing.is_unconfirmed:
        marks.append("unconfirmed: what replaced it was deleted")
    if fact.is_doubted and fact.status is Status.ACTIVE:
        marks.append("in doubt after later replies")
    if fact.completion:
        marks.append(f"done {day(fact.completion.message.said_at, viewer)}")
    return marks


def details_of(fact: Fact, viewer: Viewer) -> list[str | Span]:
    """Its kind, owner, due date, source and marks, on one line."""
    terms = [fact.kind.value]
    if fact.owner:
        terms.append(f"owner {fact.owner}")
    if fact.due:
        terms.append(f"due {day(fact.due, viewer)}")
    source = source_of(fact.evidence[0].message, viewer) if fact.evidence else quiet(f"#{fact.channel}")
    marks = [part for mark in marks_of(fact, viewer) for part in (quiet(" · "), warning(mark))]
    return [quiet(" · ".join(terms) + " · "), source, *marks]


def statement_of(fact: Fact) -> str:
    return fact.statement or "(erased)"


def fact_item(fact: Fact, viewer: Viewer, buttons: tuple[Button, ...] = ()) -> list[Block]:
    """A fact as one entry of a list."""
    return [
        block(Shape.ITEM, code(fact.label), " ", statement_of(fact)),
        block(Shape.NOTE, *details_of(fact, viewer), buttons=buttons),
    ]
