"""Answers a question with the current fact and its proof."""

from bot.commands.answer_blocks import explanation, narrated_answer, plain_answer
from bot.commands.as_json import Json, fact_json, message_json
from bot.commands.caller import Caller
from bot.commands.reply import Reply, Shape, block, warning
from bot.commands.with_model import llm_for
from memory.recall.funnel import recall
from memory.recall.narration import Narration, narrate
from memory.recall.question import Question, Recollection


def ask(caller: Caller, question: Question, *, explain: bool = False) -> Reply:
    """The caller's `on_text` gets an LLM's answer a sentence at a time. Only the reply returned is final."""
    narration = _narration(caller, question)
    found, viewer = narration.recollection, caller.viewer
    blocks = narrated_answer(narration, viewer) if narration.text else plain_answer(found, viewer)
    if narration.notice:
        blocks.append(block(Shape.NOTE, warning(narration.notice)))
    data = _as_json(found, Reply(blocks).text)
    if explain:
        blocks += explanation(found)
        data["stages"] = [{"name": s.name, "count": s.count, "seconds": s.seconds} for s in found.stages]
    return Reply(blocks, data)


def _narration(caller: Caller, question: Question) -> Narration:
    memory = caller.memory
    if (llm := llm_for(caller)) is None:
        return Narration(recall(memory, caller.viewer, question))
    return narrate(memory, llm, caller.viewer, question, caller.on_text)


def _as_json(found: Recollection, answer: str) -> Json:
    return {
        "found": found.found,
        "answer": answer,
        "confidence": round(found.confidence, 2),
        "facts": [fact_json(fact) for fact in found.facts],
        "messages": [message_json(hit.message) | {"outdated": hit.is_outdated} for hit in found.hits],
        "pending": [message_json(message) for message in found.pending],
    }
