"""Finds the facts that lie near a plan or a topic."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import Connection

from memory.access.viewer import Viewer
from memory.facts.reads import Fact, get_facts
from memory.index.bm25 import Bm25, best
from memory.index.embedder import Vectors
from memory.index.resident import ResidentIndex
from memory.index.terms import hash_stems

NEAREST = 80
SHARED_WORDS_WEIGHT = 0.6


@dataclass(frozen=True, slots=True)
class Query:
    stems: Iterable[str]
    vector: Vectors | None = None  # without one, only words count
    as_of: datetime | None = None
    among: Iterable[int] | None = None  # the only facts to consider


@dataclass(frozen=True, slots=True)
class Near:
    fact: Fact
    likeness: float  # the cosine of their vectors


def facts_near(connection: Connection, fact_index: ResidentIndex, viewer: Viewer, query: Query) -> list[Near]:
    """The nearest first, of any status, without the folded ones."""
    with fact_index.current(connection) as index:
        mask = index.within(viewer.channel_ids)
        bm25 = Bm25(index, mask)
        matches = [bm25.match(term) for term in hash_stems(sorted(query.stems)).tolist()]
        cosines = np.zeros(index.size, np.float32) if query.vector is None else index.cosines(query.vector)
        shared = bm25.scores(matches) / (sum(match.rarity for match in matches if len(match.rows)) or 1)
        scores = cosines + SHARED_WORDS_WEIGHT * shared
        if query.among is not None:
            mask &= np.isin(index.ids[: index.size], list(query.among))
        rows = np.flatnonzero(mask & (scores > 0))
        likeness = {int(index.ids[row]): float(cosines[row]) for row in rows[best(scores[rows], NEAREST)]}
    found = get_facts(connection, viewer, likeness, query.as_of).values()
    return [Near(fact, likeness[fact.id]) for fact in found if not fact.standing.folded_into]
