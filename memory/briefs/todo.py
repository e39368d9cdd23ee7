"""The commitments that are still open."""

from sqlalchemy import ColumnElement, Connection, true

from memory.access.viewer import Viewer
from memory.briefs.identity import identity_of
from memory.db.columns import among
from memory.facts.reads import Fact, list_facts
from memory.facts.tables import facts
from memory.facts.vocabulary import Kind, Status


def open_commitments(
    connection: Connection, viewer: Viewer, which: ColumnElement[bool] | None = None
) -> list[Fact]:
    """The viewer's own; for the operator, everyone's. The soonest due first, then the newest."""
    promised = (facts.c.kind == Kind.COMMITMENT) & (true() if which is None else which)
    if viewer.person_id:
        promised &= among(facts.c.owner_id, identity_of(connection, viewer.person_id).person_ids)
    listed = reversed(list_facts(connection, viewer, promised & (facts.c.status == Status.ACTIVE)))
    return sorted(filter(is_open, listed), key=by_urgency)


def is_open(commitment: Fact) -> bool:
    return commitment.status is Status.ACTIVE and not commitment.completion


def by_urgency(commitment: Fact) -> tuple[bool, bool, int]:
    due = commitment.due
    return bool(commitment.completion), due is None, due.toordinal() if due else 0
