"""How long what a person ruled outlives its fact: for as long as the same words stand in the diary."""

from sqlalchemy import CompoundSelect, Connection, Select, literal, or_, select, union

from memory.diary.tables import messages
from memory.facts.tables import fact_links, fact_source_links, facts
from memory.facts.vocabulary import Role, Status

_SEVERED = select(fact_links.c.source_id).where(fact_links.c.is_severed)


def were_kept_apart(connection: Connection, one: int, other: int) -> bool:
    """Whether a person severed a link between these facts, or between earlier readings of their words."""
    ours, theirs = (set(connection.scalars(_readings_of(fact_id))) for fact_id in (one, other))
    if len(ours) == len(theirs) == 1:
        return False
    source, target = fact_links.c.source_id, fact_links.c.target_id
    between = (source.in_(ours) & target.in_(theirs)) | (source.in_(theirs) & target.in_(ours))
    return connection.scalar(_SEVERED.where(between).limit(1)) is not None


def ruled_on_and_withdrawn(connection: Connection, message_id: int) -> list[int]:
    """Those that the message stated or led up to. What came after was assent, and held no value."""
    ends = (fact_links.c.source_id, fact_links.c.target_id)
    is_ruled_on = or_(
        facts.c.verdict.is_not(None), *(_SEVERED.where(end == facts.c.id).exists() for end in ends)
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
