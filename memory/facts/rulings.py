"""How long what a person ruled outlives its fact: for as long as the same words stand in the diary."""

from sqlalchemy import CompoundSelect, Connection, Select, literal, or_, select, union

from memory.db.columns import AnyRow
from memory.diary.tables import messages
from memory.facts.requests import ActorKind, Operation
from memory.facts.tables import fact_evolution_log, fact_links, fact_source_links, facts
from memory.facts.vocabulary import Relation, Role, Status

_BY_A_PERSON = select(fact_evolution_log.c.id).where(
    fact_evolution_log.c.fact_id == fact_links.c.source_id,
    fact_evolution_log.c.operation == Operation.LINK_FACTS,
    fact_evolution_log.c.actor == ActorKind.PERSON,
)
_RULED = select(fact_links).where(
    fact_links.c.is_severed | ((fact_links.c.relation == Relation.REPLACES) & _BY_A_PERSON.exists())
)


def earlier_ruling(connection: Connection, one: int, other: int) -> AnyRow | None:
    """The last link that a person made or severed between earlier readings of these facts' words."""
    ours, theirs = (set(connection.scalars(_readings_of(fact_id))) for fact_id in (one, other))
    if len(ours) == len(theirs) == 1:
        return None
    source, target = fact_links.c.source_id, fact_links.c.target_id
    between = (source.in_(ours) & target.in_(theirs)) | (source.in_(theirs) & target.in_(ours))
    # Ids only grow, so the link between the latest readings has the greatest sum.
    latest_first = _RULED.where(between).order_by((source + target).desc(), fact_links.c.is_severed)
    return connection.execute(latest_first).first()


def ruled_on_and_withdrawn(connection: Connection, message_id: int) -> list[int]:
    """Those that the message stated or led up to. What came after was assent, and held no value."""
    ends = (fact_links.c.source_id, fact_links.c.target_id)
    is_ruled_on = or_(
        facts.c.verdict.is_not(None), *(_RULED.where(end == facts.c.id).exists() for end in ends)
    )
    cites = fact_source_links.c.message_id == message_id
    said_at = select(messages.c.said_at).filter_by(id=message_id).scalar_subquery()
    return list(connection.scalars(_withdrawn().where(cites, facts.c.said_at >= said_at, is_ruled_on)))


def _readings_of(fact_id: int) -> CompoundSelect[int]:
    own = fact_source_links.alias()
    stating = select(own.c.message_id).filter_by(fact_id=fact_id, role=Role.STATES)
    return union(select(literal(fact_id)), _withdrawn().where(fact_source_links.c.message_id.in_(stating)))


def _withdrawn() -> Select[int]:
    founding = fact_source_links.c.role != Role.REPEATS
    return select(facts.c.id).join(fact_source_links).where(facts.c.status == Status.WITHDRAWN, founding)
