"""The change log."""

from pydantic import BaseModel
from sqlalchemy import true

from bot.web.visit import RowId, View, Visit
from memory.facts.history import read_log
from memory.facts.reads import get_facts
from memory.facts.requests import ActorKind
from memory.facts.tables import fact_evolution_log as log

PAGE_SIZE = 50


class Filters(BaseModel):
    by: ActorKind | None = None
    before: RowId | None = None


def page(visit: Visit) -> View:
    filters = visit.parse(Filters)
    which = (log.c.actor == filters.by if filters.by else true()) & (
        log.c.id < filters.before if filters.before else true()
    )
    with visit.memory.store.read() as connection:
        entries = read_log(connection, visit.viewer, which, PAGE_SIZE + 1)
        targets = {entry.change.link.target_id for entry in entries if entry.change.link}
        facts = get_facts(connection, visit.viewer, targets | {entry.fact_id for entry in entries})
    older = entries[PAGE_SIZE - 1].id if entries[PAGE_SIZE:] else None
    return View("changes", "Changes", entries=entries[:PAGE_SIZE], facts=facts, older=older, by=filters.by)
