"""Reads the evolution log."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, ScalarSelect, or_, select

from memory.access.tables import people
from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.facts.log import Change
from memory.facts.requests import ActorKind, Operation
from memory.facts.tables import fact_evolution_log as log
from memory.facts.tables import facts, wordings


@dataclass(frozen=True, slots=True)
class LogEntry:
    id: int
    fact_id: int
    operation: Operation
    change: Change
    actor: str
    reason: str | None
    at: datetime
    respelling: tuple[str, str] | None  # the statement before and after


def history_of(connection: Connection, viewer: Viewer, fact_id: int) -> list[LogEntry]:
    """Oldest first."""
    return read_log(connection, viewer, log.c.fact_id == fact_id)[::-1]


def read_log(
    connection: Connection, viewer: Viewer, which: ColumnElement[bool], limit: int | None = None
) -> list[LogEntry]:
    """Newest first. A link shows only to those who can read both its ends."""
    target_id = log.c.change["link", "target_id"].as_integer()
    targets = facts.alias("targets")
    was, became = (_statement(side).label(side) for side in ("before", "after"))
    rows = connection.execute(
        select(log, people.c.name, wordings.c.text, was, became)
        .join_from(log, facts, facts.c.id == log.c.fact_id)
        .outerjoin(targets, targets.c.id == target_id)
        .outerjoin(people, people.c.id == log.c.person_id)
        .outerjoin(wordings, wordings.c.id == log.c.reason_id)
        .where(which, viewer.reads(facts.c.channel_id + 0))  # "+ 0": walk the log, not the channels
        .where(or_(targets.c.id.is_(None), among(targets.c.channel_id, viewer.channel_ids)))
        .order_by(log.c.id.desc())
        .limit(limit)
    )
    unnamed = {ActorKind.PERSON: "the operator", ActorKind.SYSTEM: "teamlore", ActorKind.MODEL: "a model"}
    return [
        LogEntry(
            row.id,
            row.fact_id,
            row.operation,
            Change.model_validate(row.change),
            row.name or row.actor_name or unnamed[row.actor],
            row.text,
            row.at,
            (row.before, row.after) if row.before and row.after else None,
        )
        for row in rows
    ]


def _statement(side: str) -> ScalarSelect[str]:
    worded = wordings.alias()
    statement_id = log.c.change[side, "statement_id"].as_integer()
    return select(worded.c.text).where(worded.c.id == statement_id).scalar_subquery()
