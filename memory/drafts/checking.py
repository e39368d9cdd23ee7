"""Finds which facts a text cites or repeats, and so where it says what no longer holds. It calls no model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from sqlalchemy import Connection, select

from memory.access.viewer import Viewer
from memory.consolidation.local.clauses import figures
from memory.db.columns import among
from memory.drafts.passages import Passage, passages_of
from memory.facts.chains import Chains
from memory.facts.reads import Fact, get_facts
from memory.facts.tables import facts, wordings
from memory.facts.vocabulary import Status
from memory.index.bm25 import Bm25, TermMatch, best
from memory.index.resident import ResidentIndex
from memory.index.terms import stems_of, terms_of

CANDIDATES = 6
RAREST_TERMS = 8
MIN_SHARED_WORDS = 3
MIN_SHARE = 0.6  # of the shorter one's words


@dataclass(frozen=True, slots=True)
class Echo:
    """A sentence that cites or repeats a fact."""

    passage: Passage
    fact_id: int
    fact: Fact | None  # none if it cites one that the audience cannot read, or that does not exist
    holds_now: Fact | None  # in the fact's place

    @property
    def is_flagged(self) -> bool:
        return self.fact is None or self.fact.status is not Status.ACTIVE


@dataclass(frozen=True, slots=True)
class _Wording:
    stems: set[str]
    figures: set[str]

    @classmethod
    def of(cls, text: str) -> "_Wording":
        return cls(set(stems_of(text)), figures(text))

    def likeness(self, stated: "_Wording") -> int:
        """How many words they share, or 0 unless the one could stand for the other."""
        shared, shorter = len(self.stems & stated.stems), min(len(self.stems), len(stated.stems))
        is_enough = shared >= max(min(MIN_SHARED_WORDS, len(stated.stems)), MIN_SHARE * shorter, 2)
        has_other_figures = self.figures and stated.figures and self.figures.isdisjoint(stated.figures)
        return shared if is_enough and not has_other_figures else 0

    def fit(self, stated: "_Wording") -> tuple[int, int]:
        """A replacement often names the old figure too, as in "30 is too few, make it 90"."""
        return self.likeness(stated), -len(stated.figures - self.figures) if self.figures else 0


def find_echoes(connection: Connection, fact_index: ResidentIndex, audience: Viewer, text: str) -> list[Echo]:
    passages = passages_of(text)
    uncited = [passage for passage in passages if not passage.cites]
    repeated = _repeated(connection, audience, _candidates(connection, fact_index, audience, uncited))
    pairs = [(one, fact_id) for one in passages for fact_id in one.cites or repeated.get(one, ())]
    found = get_facts(connection, audience, {fact_id for _, fact_id in pairs})
    heads = {fact.id: fact.standing.head for fact in found.values() if fact.status is not Status.ACTIVE}
    current = get_facts(connection, audience, filter(None, heads.values()))
    return [Echo(one, id_, found.get(id_), current.get(heads.get(id_) or 0)) for one, id_ in pairs]


def _candidates(
    connection: Connection, fact_index: ResidentIndex, audience: Viewer, passages: Sequence[Passage]
) -> dict[Passage, list[int]]:
    candidates = {}
    with fact_index.current(connection) as index:
        match = cache(Bm25(index, index.within(audience.channel_ids)).match)
        for passage in passages:
            matches = [one for one in map(match, set(terms_of(passage.words).tolist())) if len(one.rows)]
            rarest = sorted(matches, key=lambda one: len(one.rows))[:RAREST_TERMS]
            if len(rarest) > 1:
                candidates[passage] = index.ids[_best_rows(rarest)].tolist()
    return candidates


def _best_rows(matches: Sequence[TermMatch]) -> list[int]:
    rows, places = np.unique(np.concatenate([match.rows for match in matches]), return_inverse=True)
    scores = np.bincount(places, np.concatenate([match.rarity * match.weights for match in matches]))
    return list(rows[best(scores.astype(np.float32), CANDIDATES)])


def _repeated(
    connection: Connection, audience: Viewer, candidates: dict[Passage, list[int]]
) -> dict[Passage, tuple[int]]:
    """The fact that each sentence is most like. In a tie, the one that still holds."""
    wording = cache(_Wording.of)
    statements = _statements(connection, {fact_id for ids in candidates.values() for fact_id in ids})
    alike = {
        passage: [id_ for id_ in ids if wording(passage.words).likeness(wording(statements.get(id_, "")))]
        for passage, ids in candidates.items()
    }
    chains = Chains(connection, audience.channel_ids, {fact_id for ids in alike.values() for fact_id in ids})
    statements |= _statements(connection, chains.nodes.keys() - statements.keys())
    standing = cache(chains.standing)
    repeated = {}
    for passage, ids in alike.items():
        said = wording(passage.words)
        heads = filter(None, (standing(fact_id).head for fact_id in ids if fact_id in chains.nodes))
        ranked = [
            (said.fit(wording(statements.get(id_, ""))), standing(id_).status is Status.ACTIVE, id_)
            for id_ in {*ids, *heads} & chains.nodes.keys()
        ]
        if ranked:
            repeated[passage] = (max(ranked)[-1],)
    return repeated


def _statements(connection: Connection, fact_ids: Iterable[int]) -> dict[int, str]:
    worded = select(facts.c.id, wordings.c.text).join(wordings, wordings.c.id == facts.c.statement_id)
    return {row.id: row.text or "" for row in connection.execute(worded.where(among(facts.c.id, fact_ids)))}
