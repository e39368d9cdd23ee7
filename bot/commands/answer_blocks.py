"""How an answer reads: what holds first, then anything that casts doubt on it, then the proof."""

from collections.abc import Sequence

from bot.commands.reply import Block, Button, Shape, block, code, quiet, strong, warning
from bot.commands.wording import counted, day, details_of, fact_item, quote_block, shorten
from memory.access.viewer import Viewer
from memory.diary.reads import Message
from memory.facts.reads import Evidence, Fact, in_order_said
from memory.facts.vocabulary import Role
from memory.index.terms import words_of
from memory.recall.narration import Narration
from memory.recall.question import Recollection

SHOWN_QUOTES = 3
SHOWN_REPLACED = 3
SHOWN_NEAREST = 3
_COUNTED = {"Recode": "search term", "Screen": "readable row", "Rank": "candidate", "Refine": "result"}


def plain_answer(found: Recollection, viewer: Viewer) -> list[Block]:
    if found.is_listing and found.facts:
        items = [line for fact in found.facts for line in fact_item(fact, viewer)]
        return [block(Shape.HEADING, "What was settled, newest first"), *items]
    if found.facts:
        return _fact_answer(found, viewer)
    if found.quotation:
        quotes = [quote_block(message, viewer) for message in (*found.exchange, *found.reasons[:1])]
        return [block(Shape.TEXT, "No settled fact, but this was said:"), *quotes, *_runner_up(found, viewer)]
    if not found.hits:
        return [block(Shape.TEXT, "We haven't settled that, and nothing like it was said.")]
    nearest = found.hits[:SHOWN_NEAREST]
    quotes = [quote_block(hit.message, viewer, mark="outdated" * hit.is_outdated) for hit in nearest]
    return [block(Shape.TEXT, "We haven't settled that. The nearest discussion:"), *quotes]


def narrated_answer(narration: Narration, viewer: Viewer) -> list[Block]:
    found = narration.recollection
    blocks = [block(Shape.TEXT, narration.text), *_pending(found, viewer), *_disputes(found, viewer)]
    blocks.append(block(Shape.HEADING, "Sources"))
    outdated = {hit.message.id for hit in found.hits if hit.is_outdated}
    for source in narration.cited:
        if isinstance(item := source.item, Fact):
            blocks += [*fact_item(item, viewer, _buttons(item)), *_quotes(item.evidence[:1], viewer)]
        else:
            blocks.append(quote_block(item, viewer, mark=source.label + ", outdated" * (item.id in outdated)))
    return blocks


def explanation(found: Recollection) -> list[Block]:
    lines = [
        block(
            Shape.ITEM,
            f"{stage.name}: {counted(stage.count, _COUNTED[stage.name])}, {stage.seconds * 1000:.1f} ms",
        )
        for stage in found.stages
    ]
    confidence = block(Shape.ITEM, f"Chance that this was settled: {found.confidence:.0%}")
    return [block(Shape.HEADING, "How it was found"), *lines, confidence]


def _fact_answer(found: Recollection, viewer: Viewer) -> list[Block]:
    fact, *others = found.facts
    blocks = [block(Shape.TEXT, strong(fact.statement))]
    if found.reasons:
        blocks.append(block(Shape.TEXT, quiet("Said with it: "), f"“{shorten(found.reasons[0].text)}”"))
    blocks += [
        block(Shape.NOTE, code(fact.label), " ", *details_of(fact, viewer), buttons=_buttons(fact)),
        *_pending(found, viewer),
        *_disputes(found, viewer),
        *_runner_up(found, viewer),
        *_replaced(found, viewer),
    ]
    reason = [Evidence(message, message.text, Role.SUPPORTS) for message in found.reasons[:1]]
    proof = _quotes([*_most_telling_first(fact)[:SHOWN_QUOTES], *reason], viewer)
    is_apart = found.pending or found.disputes or found.runner_up or found.replaced
    blocks += [block(Shape.HEADING, "Evidence for ", code(fact.label)), *proof] if is_apart else proof
    if related := [other for other in others if other not in (found.runner_up, *found.disputes)]:
        blocks.append(block(Shape.HEADING, "Related"))
        blocks += [line for other in related for line in fact_item(other, viewer)]
    return blocks


def _most_telling_first(fact: Fact) -> list[Evidence]:
    """A quote that says more than the statement goes before one that only repeats it."""
    stated = set(words_of(fact.statement))
    return sorted(fact.evidence, key=lambda item: len(set(words_of(item.quote)) - stated) < 2)


def _quotes(evidence: Sequence[Evidence], viewer: Viewer) -> list[Block]:
    return [quote_block(item.message, viewer, item.quote) for item in in_order_said(evidence)]


def _buttons(fact: Fact) -> tuple[Button, ...]:
    return tuple(Button(name.title(), name, fact.label) for name in ("why", "wrong", "share"))


def _pending(found: Recollection, viewer: Viewer) -> list[Block]:
    quotes = [quote_block(message, viewer) for message in found.pending]
    return (
        [block(Shape.HEADING, warning("Said since, and not yet read for facts")), *quotes] if quotes else []
    )


def _disputes(found: Recollection, viewer: Viewer) -> list[Block]:
    items = [line for rival in found.disputes for line in fact_item(rival, viewer)]
    return [block(Shape.HEADING, warning("Disputed by")), *items] if items else []


def _replaced(found: Recollection, viewer: Viewer) -> list[Block]:
    items = [
        block(
            Shape.ITEM,
            code(old.label),
            " ",
            old.statement,
            quiet(f" ({old.author}, {day(old.said_at, viewer)})"),
        )
        for old in found.replaced[:SHOWN_REPLACED]
    ]
    return [block(Shape.HEADING, "It replaced"), *items] if items else []


def _runner_up(found: Recollection, viewer: Viewer) -> list[Block]:
    other = found.runner_up
    if other is None or other in found.pending:
        return []
    lines = [quote_block(other, viewer)] if isinstance(other, Message) else fact_item(other, viewer)
    return [block(Shape.HEADING, "See also"), *lines]
