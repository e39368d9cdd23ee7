"""What waits for an admin: disputes, facts reported as wrong, and invalidated ones said again."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from memory.access.tables import people
from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.facts.chains import Chains
from memory.facts.ledger import Ledger
from memory.facts.reads import Fact, get_facts
from memory.facts.requests import SYSTEM
from memory.facts.tables import fact_links, facts, reports, wordings
from memory.facts.vocabulary import Relation, Status

SAID_AGAIN = "Said again, though it was invalidated."


@dataclass(frozen=True, slots=True)
class Dispute:
    newer: Fact
    older: Fact


@dataclass(frozen=True, slots=True)
class Report:
    by: str
    reason: str
    at: datetime


@dataclass(frozen=True, slots=True)
class ReportedFact:
    fact: Fact
    reports: list[Report]

    @property
    def is_said_again(self) -> bool:
        return self.fact.status is Status.INVALIDATED


def report_if_invalidated(connection: Connection, channel_ids: Collection[int], fact_id: int) -> None:
    """For a fact that was just said again: the verdict stands, but an admin should look at it afresh."""
    if Chains(connection, channel_ids, [fact_id]).status(fact_id) is Status.INVALIDATED:
        Ledger(connection, SYSTEM).report(fact_id, SAID_AGAIN)


def with_settled_doubts(connection: Connection, fact_ids: Collection[int]) -> set[int]:
    """Those that teamlore itself sent to review, and on which a person has ruled."""
    settled = select(reports.c.fact_id).filter_by(person_id=None, is_closed=True)
    return set(connection.scalars(settled.where(among(reports.c.fact_id, fact_ids))))


def open_disputes(connection: Connection, viewer: Viewer, limit: int) -> list[Dispute]:
    """Newest first; only those on which this viewer may rule."""
    sources, targets = facts.alias(), facts.alias()
    contested = connection.scalars(
        select(fact_links.c.source_id)
        .join(sources, sources.c.id == fact_links.c.source_id)
        .join(targets, targets.c.id == fact_links.c.target_id)
        .where(fact_links.c.relation == Relation.CONFLICTS_WITH, ~fact_links.c.is_severed)
        .where(*(among(end.c.channel_id, viewer.managed_ids) for end in (sources, targets)))
        .where(*(end.c.status == Status.ACTIVE for end in (sources, targets)))
        .order_by(sources.c.said_at.desc())
    )
    pairs: dict[frozenset[int], None] = {}
    for some in contested.partitions(limit):
        for fact in get_facts(connection, viewer, some).values():
            own_id = fact.standing.head or fact.id
            pairs |= dict.fromkeys(frozenset([own_id, rival]) for rival in fact.standing.disputes)
        if len(pairs) >= limit:
            break
    described = get_facts(connection, viewer, set().union(*pairs))
    in_order = (sorted((described[id_] for id_ in pair), key=lambda f: (f.said_at, f.id)) for pair in pairs)
    return [Dispute(newer, older) for older, newer in in_order][:limit]


def reported_facts(connection: Connection, viewer: Viewer, limit: int) -> list[ReportedFact]:
    """Newest first; only those on which this viewer may rule."""
    rows = connection.execute(
        select(reports.c.fact_id, people.c.name, wordings.c.text, reports.c.at)
        .join_from(reports, facts, facts.c.id == reports.c.fact_id)
        .join(wordings, wordings.c.id == reports.c.reason_id)
        .outerjoin(people, people.c.id == reports.c.person_id)
        .where(~reports.c.is_closed, among(facts.c.channel_id, viewer.managed_ids))
        .order_by(reports.c.id.desc())
    ).all()
    # The verdict may be in a channel that this viewer cannot read, and then there is nothing to review.
    restated = {row.fact_id for row in rows if row.text == SAID_AGAIN}
    chains = Chains(connection, viewer.channel_ids, restated)
    by_fact: dict[int, list[Report]] = defaultdict(list)
    for fact_id, name, reason, at in rows:
        if reason != SAID_AGAIN or chains.status(fact_id) is Status.INVALIDATED:
            by_fact[fact_id].append(Report(name or "teamlore", reason or "", at))
    described = get_facts(connection, viewer, list(by_fact)[:limit])
    return [ReportedFact(fact, by_fact[fact.id]) for fact in described.values()]
