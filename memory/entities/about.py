"""Finds the facts about a subject."""

import numpy as np
from sqlalchemy import Connection

from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.entities.reads import Entities
from memory.facts.reads import Fact, list_facts
from memory.facts.tables import facts
from memory.index.resident import ResidentIndex
from memory.index.terms import terms_of

MAX_FACTS = 200


def facts_about(
    connection: Connection, fact_index: ResidentIndex, viewer: Viewer, entities: Entities, name: str
) -> list[Fact]:
    """The newest of those that mention it or hold all the words of one of its names, oldest first."""
    entity = next(iter(entities.named([name])), None)
    ids: set[int] = set()
    with fact_index.current(connection) as index:
        readable = np.flatnonzero(index.within(viewer.channel_ids))
        for spelling in {name, *((entity.name, *entity.aliases) if entity else ())}:
            terms = terms_of(spelling).tolist()
            rows = readable if terms else readable[:0]
            for term in terms:
                rows = np.intersect1d(rows, index.postings.rows_with(term))
            ids.update(index.ids[rows[np.argsort(index.times[rows])[-MAX_FACTS:]]].tolist())
    which = among(facts.c.id, ids)
    return list_facts(
        connection, viewer, which | entities.mentioning(entity, facts.c.id) if entity else which, MAX_FACTS
    )
