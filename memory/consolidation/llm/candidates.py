"""Turns the model's entries into candidates, refusing any that the chat does not bear out."""

import logging
import re
from collections.abc import Iterator, Sequence
from datetime import date

from config.entities import EntitiesSettings
from memory.consolidation.interface import Candidate, Teammate
from memory.consolidation.llm.excerpts import Excerpt, Line
from memory.consolidation.llm.extract_prompt import Citation, Entry
from memory.consolidation.llm.grounding import ADDED_DATE, Cited, ground
from memory.dates import find_due
from memory.entities.names import name_key
from memory.errors import RefusedChangeError
from memory.facts.vocabulary import Kind, Mention, Quote
from memory.llm.errors import BadOutputError

CONFIDENCE = 0.9  # the same for all, since a model's own figure is not calibrated

_PASTED = re.compile(r"(?:^|[:：])\s*>")

logger = logging.getLogger(__name__)


class _InventedError(RefusedChangeError):
    pass


def candidates_of(
    entries: Sequence[Entry], excerpt: Excerpt, entities: EntitiesSettings
) -> Iterator[tuple[int, Candidate]]:
    """Each with the id of its window. A reply that is all invention must not pass for "no facts"."""
    invented = 0
    for entry in entries:
        try:
            cited = _cited(entry.evidence, excerpt)
            if own := [line for line in cited if not line.is_earlier]:
                yield own[0].window.id, _candidate(entry, cited, excerpt, entities)
        except RefusedChangeError as error:
            logger.warning("Refused a fact proposed near window %d: %s", excerpt.windows[0].id, error)
            invented += isinstance(error, _InventedError)
    if entries and invented == len(entries):
        raise BadOutputError("The model cited only lines or quotes that are not in the chat.")


def _candidate(entry: Entry, cited: Cited, excerpt: Excerpt, entities: EntitiesSettings) -> Candidate:
    statement, cited = ground(entry.statement, cited, excerpt)
    kind = Kind.FACT if entry.kind == "done" else Kind(entry.kind)
    is_commitment = kind is Kind.COMMITMENT
    return Candidate(
        statement,
        kind,
        tuple(Quote(line.message.id, quote) for line, quote in cited.items()),
        CONFIDENCE,
        owner_id=_owner(entry.owner, cited, excerpt.teammates) if is_commitment else None,
        due=_due(entry.due, statement, cited) if is_commitment else None,
        mentions=tuple(
            Mention(thing.name, thing.kind if thing.kind in entities.card_fields else None)
            for thing in entry.things or ()
        ),
        is_tentative=entry.kind == "done",
    )


def _cited(citations: Sequence[Citation], excerpt: Excerpt) -> Cited:
    """One quote for each message, spanning all that was cited of it."""
    spans: dict[Line, tuple[int, int]] = {}
    for citation in citations:
        if (line := excerpt.lines.get(citation.line)) is None:
            raise _InventedError(f"It cites line {citation.line} of {len(excerpt.lines)}.")
        if (found := _find(citation.quote, line.message.text)) is None:
            raise _InventedError(f"Its quote does not occur in message {line.message.id}.")
        start, end = spans.get(line, found.span())
        spans[line] = min(start, found.start()), max(end, found.end())
    if not spans:
        raise _InventedError("It cites no evidence.")
    if all(_is_pasted(line.message.text, *span) for line, span in spans.items()):
        raise RefusedChangeError("It rests on pasted words alone.")
    return {line: line.message.text[start:end] for line, (start, end) in spans.items()}


def _find(quote: str, text: str) -> re.Match[str] | None:
    """Models tidy spacing, capitals and quotation marks. What is kept is the message's own text."""
    marks = "'‘’\"“”"
    letters = [f"[{marks}]" if letter in marks else re.escape(letter) for letter in "".join(quote.split())]
    return re.search(r"\s*".join(letters), text, re.IGNORECASE) if letters else None


def _is_pasted(text: str, start: int, end: int) -> bool:
    rows = text[text.rfind("\n", 0, start) + 1 : end].splitlines()
    return all(_PASTED.search(row) for row in rows)


def _owner(name: str | None, cited: Cited, teammates: Sequence[Teammate]) -> int | None:
    """Of two people with one name, the one who speaks in the evidence; failing that, neither."""
    wanted = name_key((name or "").partition("(@")[0])
    for people in ([line.message.author for line in cited], teammates):
        named = {
            one.id for one in people if wanted in map(name_key, (one.name, one.handle, *one.name.split()))
        }
        if wanted and len(named) == 1:
            return named.pop()
    return None


def _due(words: str | None, statement: str, cited: Cited) -> date | None:
    """From when the deadline was said. The model's own arithmetic serves only where ours finds no day."""
    if not words:
        return None
    words = ADDED_DATE.sub("", words).strip()
    saying = next((line for line in cited if _find(words, line.message.text)), None)
    if saying and (due := find_due(words, saying.message.said_at)):
        return due
    texts = [(quote, line) for line, quote in cited.items()]
    texts += [(added, next(iter(cited))) for added in ADDED_DATE.findall(statement)]
    return next(filter(None, (find_due(text, line.message.said_at) for text, line in texts)), None)
