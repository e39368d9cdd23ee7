"""The first page: a question and its proof, or else what was settled lately."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from bot.web.visit import Piece, View, Visit
from memory.errors import NotAllowedError
from memory.facts.browse import browse_facts
from memory.facts.vocabulary import Status
from memory.recall.funnel import recall
from memory.recall.narration import narrate
from memory.recall.question import Question

SHOWN_LATEST = 8


def page(visit: Visit) -> View:
    if question := visit.given.get("q", "").strip():
        recollection = recall(visit.memory, visit.viewer, Question(question))
        return View("answer", "Ask", question=question, recollection=recollection)
    with visit.memory.store.read() as connection:
        latest = browse_facts(connection, visit.viewer, [], size=SHOWN_LATEST, status=Status.ACTIVE)
    return View("ask", "Ask", latest=latest.facts)


def narration(visit: Visit) -> Iterator[Piece]:
    """The LLM's wording of the answer, which the page asks for once it shows the proof."""
    memory, question = visit.memory, Question(visit.given.get("q", ""))
    if memory.llm is None:
        raise NotAllowedError("No LLM is set.")
    sentences: SimpleQueue[str | None] = SimpleQueue()
    with ThreadPoolExecutor(1) as pool:
        narrated = pool.submit(narrate, memory, memory.llm, visit.viewer, question, sentences.put)
        narrated.add_done_callback(lambda _: sentences.put(None))
        while (sentence := sentences.get()) is not None:
            yield Piece(sentence)
    yield Piece(view=View("narration", "Answer", narration=narrated.result()))
