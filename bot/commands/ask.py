"""Answers a question with the current fact and its proof."""

from bot.commands.as_json import fact_json, message_json
from bot.commands.caller import Caller
from bot.commands.reply import Block, Button, Reply, Shape, block, code, quiet, strong, warning
from bot.commands.wording import day, details_of, fact_item, quote_block
from memory.access.viewer import Viewer
from memory.recall.funnel import recall
from memory.recall.question import Question, Recollection

SHOWN_QUOTES = 3
SHOWN_REPLACED = 3
SHOWN_NEAREST = 3


def ask(caller: Caller, question: Question) -> Reply:
    recollection = recall(caller.memory, caller.viewer, question)
    if recollection.facts:
        blocks = _fact_answer(recollection, caller.viewer)
    else:
        blocks = _message_answer(recollection, caller.viewer)
    data = {
        "found": recollection.found,
        "answer": Reply(blocks).text,
        "facts": [fact_json(fact) for fact in recollection.facts],
        "messages": [message_json(hit.message) | {"outdated": hit.is_outdated} for hit in recollection.hits],
    }
    return Reply(blocks, data)


def _fact_answer(recollection: Recollection, viewer: Viewer) -> list[Block]:
    fact, *others = recollection.facts
    buttons = tuple(Button(name.title(), name, fact.label) for name in ("why", "wrong", "share"))
    blocks = [
        block(Shape.TEXT, strong(fact.statement)),
        block(Shape.NOTE, code(fact.label), " ", *details_of(fact, viewer), buttons=buttons),
        *(quote_block(item.message, viewer, item.quote) for item in fact.evidence[:SHOWN_QUOTES]),
    ]
    if recollection.pending:
        blocks.append(block(Shape.HEADING, warning("Said since, and not yet read for facts")))
        blocks += [quote_block(message, viewer) for message in recollection.pending]
    if recollection.disputes:
        blocks.append(block(Shape.HEADING, warning("Disputed by")))
        blocks += [line for rival in recollection.disputes for line in fact_item(rival, viewer)]
    if recollection.replaced:
        blocks.append(block(Shape.HEADING, "It replaced"))
        for old in recollection.replaced[:SHOWN_REPLACED]:
            said = quiet(f" ({old.author}, {day(old.said_at, viewer)})")
            blocks.append(block(Shape.ITEM, code(old.label), " ", old.statement, said))
    if others:
        blocks.append(block(Shape.HEADING, "Related"))
        blocks += [line for other in others for line in fact_item(other, viewer)]
    return blocks


def _message_answer(recollection: Recollection, viewer: Viewer) -> list[Block]:
    if recollection.quotation:
        lead, shown = "No settled fact, but this was said:", [recollection.quotation]
    elif recollection.hits:
        lead, shown = (
            "We haven't settled that. The nearest discussion:",
            list(recollection.hits[:SHOWN_NEAREST]),
        )
    else:
        lead, shown = "We haven't settled that, and nothing like it was said.", []
    quotes = [quote_block(hit.message, viewer, mark="outdated" if hit.is_outdated else "") for hit in shown]
    return [block(Shape.TEXT, lead), *quotes]
