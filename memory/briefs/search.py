"""Finds the facts and remarks that lie near a plan or a topic."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import reduce

import numpy as np
from sqlalchemy import Connection, select

from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.diary.reads import Message, get_messages
from memory.facts.reads import Fact, get_facts
from memory.facts.tables import fact_source_links
from memory.facts.vocabulary import Status
from memory.index.bm25 import Bm25, best
from memory.index.embedder import Vectors
from memory.index.resident import ResidentIndex
from memory.index.terms import hash_stems

NEAREST = 80
NEWEST_REMARKS = 150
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


def remarks_with(
    connection: Connection, message_index: ResidentIndex, viewer: Viewer, spellings: Iterable[set[str]]
) -> list[Message]:
    """Messages with all the stems of a spelling. Much is said in passing and never becomes a fact."""
    ids: set[int] = set()
    with message_index.current(connection) as index:
        readable = index.within(viewer.channel_ids)
        for spelling in spellings:
            rows = reduce(np.intersect1d, map(index.postings.rows_with, hash_stems(spelling).tolist()))
            rows = rows[readable[rows]]
            ids.update(index.ids[rows[np.argsort(index.times[rows])[-NEWEST_REMARKS:]]].tolist())
    citing = select(fact_source_links.c.fact_id).where(among(fact_source_links.c.message_id, ids))
    cited = get_facts(connection, viewer, set(connection.scalars(citing))).values()
    untrue = {item.message.id for fact in cited if is_untrue(fact) for item in fact.evidence}
    return [one for one in get_messages(connection, viewer, ids - untrue).values() if not one.is_automatic]


def is_untrue(fact: Fact) -> bool:
    """Its words are outdated or false, so they must not be quoted as they stand."""
    return fact.status is Status.ARCHIVED or (fact.status is Status.INVALIDATED and not fact.is_misread)
