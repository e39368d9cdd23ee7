"""One section of a draft, with its names lit and its outdated sentences flagged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from bot.web.pages.drafts import desk_of
from bot.web.visit import View, Visit
from memory.drafts.accepting import facts_learnt_from, unread_sections
from memory.drafts.checking import Echo, find_echoes
from memory.drafts.naming import Naming, names_in
from memory.drafts.reads import list_uses
from memory.drafts.tables import drafts
from memory.drafts.writing import has_model
from memory.entities.reads import Entities
from memory.facts.reads import get_facts

SHOWN_ELSEWHERE = 40


@dataclass(slots=True)
class Run:
    """A stretch of the text that is marked alike."""

    text: str
    entity_key: str = ""
    fact_ids: list[int] = field(default_factory=list)
    is_flagged: bool = False


def page(visit: Visit) -> View:
    memory = visit.memory
    with memory.store.read() as connection:
        desk = desk_of(visit, connection)
        section, audience = desk.section, desk.audience
        entities = Entities(connection, audience, memory.settings.entities)
        namings = names_in(connection, entities, section.text)
        echoes = find_echoes(connection, memory.fact_index, audience, section.text)
        used = {echo.fact_id: echo for echo in echoes}
        uses = list_uses(connection, visit.viewer, drafts.c.id == desk.draft.id)
        elsewhere = {use.fact_id: use for use in uses if use.fact_id not in used}
        return View(
            "desk",
            desk.draft.title,
            desk=desk,
            runs=_runs(section.text, namings, echoes),
            cards=list({naming.entity.key: naming.entity for naming in namings}.values()),
            used=list(used.values()),
            uses=elsewhere,
            elsewhere=list(get_facts(connection, audience, list(elsewhere)[:SHOWN_ELSEWHERE]).values()),
            open_threads=entities.open_threads(),
            learnt=list(get_facts(connection, audience, facts_learnt_from(connection, section)).values()),
            unread=unread_sections(connection, desk.sections),
            has_model=has_model(memory, desk),
        )


def _runs(text: str, namings: Sequence[Naming], echoes: Sequence[Echo]) -> list[Run]:
    marked = [(naming.start, naming.end) for naming in namings]
    marked += [(echo.passage.start, echo.passage.end) for echo in echoes]
    cuts = sorted({0, len(text)}.union(*marked))
    places = {cut: place for place, cut in enumerate(cuts)}
    runs = [Run(text[start:end]) for start, end in pairwise(cuts)]
    for naming in namings:
        for run in runs[places[naming.start] : places[naming.end]]:
            run.entity_key = naming.entity.key
    for echo in echoes:
        for run in runs[places[echo.passage.start] : places[echo.passage.end]]:
            run.fact_ids.append(echo.fact_id)
            run.is_flagged |= echo.is_flagged
    return runs
