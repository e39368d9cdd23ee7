"""The evolution log's entries, and the state that replaying them gives."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, select

from memory.db.columns import among
from memory.facts.tables import fact_evolution_log
from memory.facts.vocabulary import Kind, Relation, Role, Status


class Fields(BaseModel):
    """Columns of `facts`. Only those that were set count."""

    channel_id: int | None = None
    kind: Kind | None = None
    status: Status | None = None
    verdict: Status | None = None
    statement_id: int | None = None
    strength: float | None = None
    confidence: float | None = None
    said_at: datetime | None = None
    author_id: int | None = None
    owner_id: int | None = None
    due: date | None = None
    extractor: str | None = None
    is_misread: bool | None = None
    is_doubted: bool | None = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


class Source(BaseModel):
    message_id: int
    role: Role
    quote_id: int


class Link(BaseModel):
    target_id: int
    relation: Relation
    is_severed: bool


class Change(BaseModel):
    """What one request did to one fact. It holds ids and never words, since the log cannot be erased."""

    before: Fields = Fields()
    after: Fields = Fields()
    added: list[Source] = []
    dropped: list[int] = []  # message ids
    link: Link | None = None

    @property
    def is_new_version(self) -> bool:
        """A version that counted links would give away those to hidden facts."""
        return self.link is None


@dataclass(slots=True)
class FactState:
    fields: dict[str, Any] = field(default_factory=dict)
    sources: dict[int, Source] = field(default_factory=dict)
    links: dict[int, Link] = field(default_factory=dict)


def replay(connection: Connection, fact_ids: Collection[int]) -> dict[int, FactState]:
    states: dict[int, FactState] = {}
    entries = select(fact_evolution_log.c.fact_id, fact_evolution_log.c.change).where(
        among(fact_evolution_log.c.fact_id, fact_ids)
    )
    for fact_id, stored in connection.execute(entries.order_by(fact_evolution_log.c.id)):
        change = Change.model_validate(stored)
        state = states.setdefault(fact_id, FactState())
        state.fields |= change.after.given() | {
            "version": state.fields.get("version", 0) + change.is_new_version
        }
        for message_id in change.dropped:
            del state.sources[message_id]
        state.sources |= {source.message_id: source for source in change.added}
        if change.link:
            state.links[change.link.target_id] = change.link
    return states
