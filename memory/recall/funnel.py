"""Recode, Screen, Rank, Refine."""

from dataclasses import replace

from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.errors import BadInputError
from memory.recall.listing import asks_for_listing, list_matching
from memory.recall.options import Options
from memory.recall.question import MAX_QUESTION_CHARS, Question, Recollection
from memory.recall.rank import weigh_messages
from memory.recall.refine import NOTHING, best_hits, judge, refine
from memory.recall.search import Search, open_search
from memory.recall.stopwatch import Stopwatch


def recall(memory: Memory, viewer: Viewer, question: Question) -> Recollection:
    """Calls no LLM."""
    if not question.text.strip():
        raise BadInputError("Ask a question.")
    if len(question.text) > MAX_QUESTION_CHARS:
        raise BadInputError(f"A question has at most {MAX_QUESTION_CHARS:,} characters.")
    watch = Stopwatch()
    with open_search(memory, viewer, question, watch) as search:
        recollection = _rank_and_refine(search, watch) if len(search.messages.rows) else NOTHING
    watch.lap("Refine", len(recollection.facts) + len(recollection.hits))
    return replace(recollection, stages=watch.stages)


def _rank_and_refine(search: Search, watch: Stopwatch) -> Recollection:
    weighed = weigh_messages(search.probe, search.messages)
    options = Options(search, weighed, weighed.chances())
    is_listing = asks_for_listing(search)
    judged = [] if is_listing else judge(search, options, weighed.baseline)
    watch.lap("Rank", len(weighed.rows) + sum(option.fact is not None for option in options.all))
    if is_listing:
        listed = list_matching(search)
        hits = best_hits(options, judged)
        return replace(NOTHING, facts=listed, hits=hits, confidence=float(bool(listed)), is_listing=True)
    return refine(search, options, judged)
