"""Says what the team has built on a topic, and who owns it."""

from bot.commands.as_json import Json, fact_json, source_json
from bot.commands.caller import Caller
from bot.commands.reply import Block, Reply, Shape, block, code, quiet, say, strong
from bot.commands.wording import details_of, fact_item, quote_block
from memory.access.viewer import Viewer
from memory.briefs.capabilities import Credit, map_capability
from memory.facts.reads import Fact

SHOWN_OF_EACH = 3


def who(caller: Caller, topic: str) -> Reply:
    viewer, topic = caller.viewer, topic.strip().strip('"“”')
    found = map_capability(caller.memory, viewer, topic)
    groups = {"Owner": found.owners, "Already built": found.built, "Under way": found.under_way}
    blocks = []
    for heading, credits in groups.items():
        blocks += [block(Shape.HEADING, heading)] if credits else []
        blocks += [line for credit in credits[:SHOWN_OF_EACH] for line in _credit(credit, viewer)]
    if found.known:
        blocks.append(block(Shape.HEADING, "Also on record"))
        blocks += [line for fact in found.known[:SHOWN_OF_EACH] for line in fact_item(fact, viewer)]
    if blocks and not found.owners:
        blocks.insert(0, block(Shape.TEXT, "Nobody is on record as owning ", strong(topic), "."))
    data = {
        "owners": list(map(_credit_json, found.owners)),
        "built": list(map(_credit_json, found.built)),
        "under_way": list(map(_credit_json, found.under_way)),
        "facts": list(map(fact_json, found.known)),
    }
    return Reply(blocks or say("Nothing on record says who built or owns ", strong(topic), ".").blocks, data)


def _credit(credit: Credit, viewer: Viewer) -> list[Block]:
    holder, source = strong(credit.holder), credit.source
    if source is None:
        return [block(Shape.ITEM, holder, quiet(" · on its card"))]
    if isinstance(source, Fact):
        return [
            block(Shape.ITEM, holder, ": ", code(source.label), " ", source.statement),
            block(Shape.NOTE, *details_of(source, viewer)),
        ]
    return [block(Shape.ITEM, holder), quote_block(source, viewer)]


def _credit_json(credit: Credit) -> Json:
    return {"who": credit.holder} | (source_json(credit.source) if credit.source else {})
