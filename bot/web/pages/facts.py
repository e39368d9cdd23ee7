"""Browses facts, and takes a new one."""

from datetime import date, datetime, time
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, false

from bot.web.pages.choices import channel_names
from bot.web.visit import Done, RowId, View, Visit
from memory.access.viewer import operator_viewer
from memory.consolidation import remember as dictation
from memory.db.columns import among
from memory.diary.notes import notes_channel
from memory.errors import BadInputError
from memory.facts.browse import browse_facts
from memory.facts.tables import facts
from memory.facts.vocabulary import Kind, Status, fact_label
from memory.index.terms import terms_of

PAGE_SIZE = 40

Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(9000, 1, 1))]


class Filters(BaseModel):
    words: str = Field(default="", max_length=200)
    kind: Kind | None = None
    status: Status | Literal["any"] = Status.ACTIVE
    channel: RowId | None = None
    entity: str = ""
    since: Day | None = None
    until: Day | None = None
    before: RowId | None = None


class NewFact(BaseModel):
    statement: str
    kind: Kind | None = None
    channel: RowId | None = None


def page(visit: Visit) -> View:
    filters = visit.parse(Filters)
    status = filters.status if isinstance(filters.status, Status) else None
    with visit.memory.store.read() as connection:
        conditions = conditions_of(visit, connection, filters)
        listed = browse_facts(
            connection, visit.viewer, conditions, size=PAGE_SIZE, status=status, before=filters.before
        )
        channels = channel_names(connection, visit.viewer)
    return View(
        "facts", "Facts", listed=listed, filters=filters, channels=channels, kinds=Kind, statuses=Status
    )


def remember(visit: Visit) -> Done:
    new, memory, viewer = visit.parse(NewFact), visit.memory, visit.viewer
    channel_id = new.channel
    if channel_id is None:
        if not viewer.is_operator:
            raise BadInputError("Choose the channel whose members may read it.")
        with memory.store.write() as connection:
            channel_id = notes_channel(connection)
            viewer = operator_viewer(connection, memory.settings)
    fact_id = dictation.remember(memory, viewer, channel_id, new.statement, new.kind)
    return Done("Remembered.", f"/facts/{fact_label(fact_id)}")


def conditions_of(visit: Visit, connection: Connection, filters: Filters) -> list[ColumnElement[bool]]:
    zone = visit.viewer.timezone
    conditions = []
    if filters.kind:
        conditions.append(facts.c.kind == filters.kind)
    if filters.channel is not None:
        conditions.append(facts.c.channel_id == filters.channel)
    if filters.since:
        conditions.append(facts.c.said_at >= datetime.combine(filters.since, time.min, zone))
    if filters.until:
        conditions.append(facts.c.said_at <= datetime.combine(filters.until, time.max, zone))
    if filters.entity:
        entities = visit.entities(connection)
        named = entities.named([filters.entity])
        conditions.append(entities.mentioning(named[0], facts.c.id) if named else false())
    if filters.words.strip():
        conditions.append(among(facts.c.id, _holding(visit, connection, filters.words)))
    return conditions


def _holding(visit: Visit, connection: Connection, words: str) -> list[int]:
    """The facts whose statement and quotes hold all these words, in any of their forms."""
    terms = set(terms_of(words).tolist())
    with visit.memory.fact_index.current(connection) as index:
        holds = index.within(visit.viewer.channel_ids) & bool(terms)
        for term in terms:
            holds &= np.bincount(index.postings.rows_with(term), minlength=index.size) > 0
        return list(index.ids[: index.size][holds].tolist())
