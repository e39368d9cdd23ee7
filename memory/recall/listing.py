"""Answers a question that has conditions and no subject: "what did Bo promise last week?"."""

from sqlalchemy import func, select

from memory.db.columns import among
from memory.facts.reads import Fact, get_facts
from memory.facts.tables import facts
from memory.facts.vocabulary import Kind, Status
from memory.recall.search import Search

LISTED = 10
CONSIDERED = 40


def asks_for_listing(search: Search) -> bool:
    recoded = search.probe.recoded
    has_conditions = search.conditions.said_within or recoded.period or recoded.kind
    return bool(has_conditions and not recoded.has_subject)


def list_matching(search: Search) -> tuple[Fact, ...]:
    """The newest that still hold."""
    recoded, as_of = search.probe.recoded, search.question.as_of
    conditions = [facts.c.status != Status.WITHDRAWN]
    if period := search.conditions.said_within or recoded.period:
        conditions += [facts.c.said_at >= period.start, facts.c.said_at < period.end]
    if as_of:
        conditions.append(facts.c.said_at <= as_of)
    # A rule is decided too.
    kinds = [Kind.DECISION, Kind.CONSTRAINT] if recoded.kind is Kind.DECISION else [recoded.kind]
    if recoded.kind:
        conditions.append(facts.c.kind.in_(kinds))
    if recoded.speakers:
        conditions.append(among(func.coalesce(facts.c.owner_id, facts.c.author_id), recoded.speakers))
    query = select(facts.c.id).where(search.viewer.reads(facts.c.channel_id), *conditions)
    ids = search.connection.scalars(query.order_by(facts.c.said_at.desc()).limit(CONSIDERED)).all()
    found = get_facts(search.connection, search.viewer, ids, as_of).values()
    return tuple(f for f in found if f.status is Status.ACTIVE and not f.standing.folded_into)[:LISTED]
