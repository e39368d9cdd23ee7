"""Recode and Screen together: one question, set against the indexes as they are now."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.recall.matching import Probe
from memory.recall.question import Question
from memory.recall.recode import Conditions, Recoded, find_conditions, recode, with_aliases
from memory.recall.screen import SearchScope, screen
from memory.recall.search_terms import SearchTerm, search_terms
from memory.recall.shortlist import chroma_shortlist
from memory.recall.stopwatch import Stopwatch


@dataclass(frozen=True, slots=True)
class Search:
    connection: Connection
    question: Question
    conditions: Conditions
    probe: Probe
    messages: SearchScope
    facts: SearchScope

    @property
    def viewer(self) -> Viewer:
        return self.conditions.viewer


@contextmanager
def open_search(memory: Memory, viewer: Viewer, question: Question, watch: Stopwatch) -> Iterator[Search]:
    """Holds both indexes still, except while the question is embedded, which may be a network call."""
    with memory.store.read() as connection:
        conditions = find_conditions(connection, viewer, question)
        namings = memory.name_index.named_in(connection, conditions.text)
        watch.lap("Recode")
        with memory.message_index.current(connection) as index:
            scope = screen(index, conditions, question.as_of)
            speaking = scope.speaking({naming.person_id for naming in namings})
            last_said = scope.last_said(conditions.asked_at)
            watch.lap("Screen")
            namings = [naming for naming in namings if naming.person_id in speaking]
            recoded = recode(conditions.text, question.earlier, namings, last_said)
            recoded = with_aliases(connection, viewer, memory.settings.entities, recoded)
            terms, version = search_terms(recoded, scope), index.version
        vectors = memory.embed(_texts_to_embed(recoded, terms))
        watch.lap("Recode", len(terms))
        with memory.message_index.current(connection), memory.fact_index.current(connection) as fact_index:
            if index.version != version:
                scope = screen(index, conditions, question.as_of)
                terms = search_terms(recoded, scope)
            scope = replace(scope, shortlist=partial(chroma_shortlist, memory, connection))
            facts = screen(fact_index, conditions, question.as_of)
            watch.lap("Screen", len(scope.rows) + len(facts.rows))
            yield Search(connection, question, conditions, Probe(recoded, terms, vectors), scope, facts)


def _texts_to_embed(recoded: Recoded, terms: list[SearchTerm]) -> list[str]:
    known = f"{recoded.text} {recoded.background}".casefold()
    corrected = [term.word for term in terms if term.word.isascii() and term.word not in known]
    extras = [recoded.background, *dict.fromkeys(recoded.aliases.values()), *corrected]
    subject = recoded.subject if recoded.has_subject else recoded.text
    return [" ".join([text, *extras]).strip() for text in (recoded.text, subject)]
