"""Chooses the memory that one request needs, by priority, within a token budget."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from sqlalchemy import Connection

from memory.bootstrap import Memory
from memory.drafts.naming import names_in
from memory.drafts.passages import cited_in, passages_of
from memory.drafts.reads import Desk
from memory.entities.reads import Entities, Entity
from memory.facts.browse import browse_facts
from memory.facts.reads import Fact, get_facts
from memory.facts.tables import facts
from memory.facts.vocabulary import Status
from memory.index.bm25 import Bm25, best
from memory.index.terms import stems_of, terms_of
from memory.llm.client import BYTES_PER_TOKEN

SUBJECT_CHARS = 600  # of the section's end
ENDING_CHARS = 600  # of the section before
MATCHING_FACTS = 12
MIN_MATCH = 0.35
SHARED_WORDS_WEIGHT = 0.6
NAMED_ENTITIES = 8
FACTS_PER_ENTITY = 4
EARLIER_SENTENCES = 6
LATEST_FACTS = 10


class Why(StrEnum):
    """In order of priority."""

    CITED = "Cited in this section"
    CARD = "Cards of those named"
    ENDING = "How the section before ends"
    MATCHING = "On this subject"
    OPEN_THREAD = "Open threads"
    NAMED = "About those named"
    ELSEWHERE = "Elsewhere in this draft"
    LATEST = "Settled lately"


@dataclass(frozen=True, slots=True)
class Note:
    why: Why
    text: str
    fact: Fact | None = None

    @property
    def line(self) -> str:
        """JSON, so that nobody's words can pass for another note."""
        fields: dict[str, object] = {"about": self.why, "text": self.text}
        if fact := self.fact:
            fields |= {
                "id": fact.label,
                "by": fact.author,
                "on": f"{fact.said_at:%Y-%m-%d}",
                "owner": fact.owner,
            }
            fields |= {"due": fact.due and str(fact.due), "done": bool(fact.completion)}
            fields |= {"disputed": bool(fact.standing.disputes)}
        return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)

    @property
    def tokens(self) -> int:
        return len(self.line.encode()) // BYTES_PER_TOKEN + 1

    def repeats(self, other: "Note") -> bool:
        """A fact adds its id and its source, even to the same words."""
        return bool(other.fact and self.text == other.text) if self.fact else self.text in other.text


@dataclass(frozen=True, slots=True)
class Context:
    notes: list[Note]
    left_out: int  # for want of room
    budget: int

    @property
    def tokens(self) -> int:
        return sum(note.tokens for note in self.notes)


def gather_context(memory: Memory, desk: Desk, instruction: str, *, is_broad: bool) -> Context:
    """A broad request that matches no fact gets the latest ones."""
    section = desk.section
    subject = "\n".join([instruction, section.heading, section.text[-SUBJECT_CHARS:] or desk.draft.title])
    # The embedder may be a remote model too.
    vector = np.zeros(0, dtype=np.int8) if desk.draft.is_local_only else memory.embed([subject])[0]
    with memory.store.read() as connection:
        with memory.fact_index.current(connection) as index:
            mask = index.within(desk.audience.channel_ids)
            bm25, rows = Bm25(index, mask), np.flatnonzero(mask)
            matches = [bm25.match(term) for term in set(terms_of(subject).tolist())]
            known_weight = sum(match.rarity for match in matches if len(match.rows)) or 1
            scores = index.cosines(vector) + SHARED_WORDS_WEIGHT * bm25.scores(matches) / known_weight
            top = rows[best(scores[rows], MATCHING_FACTS)]
            matching = index.ids[top[scores[top] >= MIN_MATCH]].tolist()
        notes = list(_notes(connection, memory, desk, subject, matching))
        if is_broad and not any(note.fact for note in notes):
            latest = browse_facts(connection, desk.audience, [], size=LATEST_FACTS, status=Status.ACTIVE)
            notes += [Note(Why.LATEST, fact.statement, fact) for fact in latest.facts]
    return _fitted(notes, memory.settings.panel.context_tokens)


def _notes(
    connection: Connection, memory: Memory, desk: Desk, subject: str, matching: list[int]
) -> Iterator[Note]:
    entities = Entities(connection, desk.audience, memory.settings.entities)
    namings = names_in(connection, entities, f"{subject}\n{desk.section.text}")
    named = list({naming.entity.key: naming.entity for naming in namings}.values())[:NAMED_ENTITIES]
    yield from _current(connection, desk, Why.CITED, cited_in(desk.section.text))
    yield from (_card(Why.CARD, entity) for entity in named if entity.aliases or any(entity.fields.values()))
    for earlier in desk.sections[: desk.sections.index(desk.section)][-1:]:
        yield Note(Why.ENDING, earlier.text[-ENDING_CHARS:].strip())
    yield from _current(connection, desk, Why.MATCHING, matching)
    yield from (_card(Why.OPEN_THREAD, entity) for entity in entities.open_threads())
    for entity in named:
        about = [entities.mentioning(entity, facts.c.id)]
        latest = browse_facts(connection, desk.audience, about, size=FACTS_PER_ENTITY, status=Status.ACTIVE)
        yield from (Note(Why.NAMED, fact.statement, fact) for fact in latest.facts)
    yield from (Note(Why.ELSEWHERE, sentence) for sentence in _elsewhere(desk, subject))


def _current(connection: Connection, desk: Desk, why: Why, fact_ids: Iterable[int]) -> list[Note]:
    """Each fact gives way to the one that holds now."""
    heads = (fact.standing.head for fact in get_facts(connection, desk.audience, fact_ids).values())
    current = get_facts(connection, desk.audience, filter(None, heads))
    return [Note(why, fact.statement, fact) for fact in current.values()]


def _card(why: Why, entity: Entity) -> Note:
    fields = entity.fields | {"also called": ", ".join(entity.aliases)}
    details = "; ".join(f"{field}: {value}" for field, value in fields.items() if value)
    return Note(why, f"{entity.name} ({entity.kind}). {details}")


def _elsewhere(desk: Desk, subject: str) -> list[str]:
    """The other sections' sentences that share most words with the subject, facts or not."""
    wanted = set(stems_of(subject))
    shared = {
        passage.text.strip(): len(wanted.intersection(stems_of(passage.words)))
        for section in desk.sections
        if section is not desk.section
        for passage in passages_of(section.text)
        if not passage.cites
    }
    return sorted((one for one in shared if shared[one] > 1), key=lambda one: -shared[one])[
        :EARLIER_SENTENCES
    ]


def _fitted(notes: Iterable[Note], budget: int) -> Context:
    kept: list[Note] = []
    room, left_out = budget, 0
    for note in notes:
        if not note.text or any(note.repeats(one) for one in kept):
            continue
        if note.tokens > room:
            left_out += 1
        else:
            kept.append(note)
            room -= note.tokens
    return Context(kept, left_out, budget)
