"""The first page: a question and its proof, or else what was settled lately."""

from bot.web.visit import View, Visit
from memory.facts.browse import browse_facts
from memory.facts.vocabulary import Status
from memory.recall.funnel import recall
from memory.recall.question import Question

SHOWN_LATEST = 8


def page(visit: Visit) -> View:
    if question := visit.given.get("q", "").strip():
        recollection = recall(visit.memory, visit.viewer, Question(question))
        return View("answer", "Ask", question=question, recollection=recollection)
    with visit.memory.store.read() as connection:
        latest = browse_facts(connection, visit.viewer, [], size=SHOWN_LATEST, status=Status.ACTIVE)
    return View("ask", "Ask", latest=latest.facts)
