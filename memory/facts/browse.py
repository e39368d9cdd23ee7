"""Pages through facts, newest first, at a cost that does not grow with their number."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select, tuple_

from memory.access.viewer import Viewer
from memory.facts.chains import Chains
from memory.facts.reads import Fact, get_facts
from memory.facts.tables import fact_links, facts
from memory.facts.vocabulary import Relation, Status

MAX_BATCHES = 10


@dataclass(frozen=True, slots=True)
class FactPage:
    facts: list[Fact]
    older: int | None  # pass it as `before` for the next page


def browse_facts(
    connection: Connection,
    viewer: Viewer,
    conditions: Sequence[ColumnElement[bool]],
    *,
    size: int,
    status: Status | None = None,
    before: int | None = None,
) -> FactPage:
    """A restatement shows as the fact that it repeats."""
    # "+ 0": walk the index on time, rather than sort every channel's facts.
    query = select(facts.c.id).where(viewer.reads(facts.c.channel_id + 0), *conditions)
    if status:
        query = query.where(_may_stand(status))
    query = query.order_by(facts.c.said_at.desc(), facts.c.id.desc()).limit(size + 1)
    shown: dict[int, None] = {}
    for _ in range(MAX_BATCHES):
        ids = connection.scalars(query.where(_older_than(viewer, before)) if before else query).all()
        chains = Chains(connection, viewer.channel_ids, ids)
        for fact_id in ids:
            if len(shown) == size:
                break
            before, root = fact_id, chains.standing(fact_id).folded_into
            # Where nothing narrows the list, the fact that it repeats has a place of its own.
            is_listed_elsewhere = root and not conditions and status in (None, Status.ACTIVE)
            if not is_listed_elsewhere and status in (None, chains.status(root or fact_id)):
                shown[root or fact_id] = None
        if not ids or (len(ids) <= size and before == ids[-1]):
            before = None
        if before is None or len(shown) == size:
            break
    return FactPage(list(get_facts(connection, viewer, shown).values()), before)


def _may_stand(status: Status) -> ColumnElement[bool]:
    """A replacement from another channel is not stored, since it counts only for those who read both."""
    stored = facts.c.status == status
    if status is not Status.ARCHIVED:
        return stored
    replaced = select(fact_links.c.target_id).where(fact_links.c.relation == Relation.REPLACES)
    return stored | facts.c.id.in_(replaced)


def _older_than(viewer: Viewer, fact_id: int) -> ColumnElement[bool]:
    last = facts.alias()
    said_at = select(last.c.said_at).where(last.c.id == fact_id, viewer.reads(last.c.channel_id))
    return tuple_(facts.c.said_at, facts.c.id) < tuple_(said_at.scalar_subquery(), fact_id)
