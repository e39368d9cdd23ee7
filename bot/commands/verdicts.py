"""The commands by which people add and correct facts."""

from collections.abc import Callable

from bot.commands.as_json import fact_json
from bot.commands.caller import Caller
from bot.commands.reply import Reply, Shape, block
from bot.commands.wording import fact_item
from memory.consolidation.remember import remember as keep
from memory.facts.reads import get_fact, get_facts
from memory.facts.verdicts import Verdicts
from memory.facts.vocabulary import Kind, Status, parse_fact_label


def remember(caller: Caller, text: str, kind: Kind | None = None) -> Reply:
    return _outcome(caller, "Remembered.", keep(caller.memory, caller.viewer, caller.here, text, kind))


def invalidate(caller: Caller, label: str, reason: str, *, is_misread: bool = False) -> Reply:
    return rule(caller, label, "Invalidated.", lambda fact: fact.invalidate(reason, is_misread=is_misread))


def archive(caller: Caller, label: str, reason: str = "") -> Reply:
    return rule(caller, label, "Archived.", lambda fact: fact.archive(reason))


def restore(caller: Caller, label: str) -> Reply:
    return rule(caller, label, "Restored.", Verdicts.restore)


def correct(caller: Caller, label: str, statement: str) -> Reply:
    return rule(caller, label, "Corrected.", lambda fact: fact.correct(statement))


def rule(caller: Caller, label: str, done: str, action: Callable[[Verdicts], int | None]) -> Reply:
    """`action` may return another fact to show, as a correction does."""
    with caller.memory.store.write() as connection:
        verdicts = Verdicts.on(connection, caller.viewer, parse_fact_label(label))
        shown = action(verdicts) or verdicts.fact.id
    return _outcome(caller, done, shown)


def _outcome(caller: Caller, done: str, fact_id: int) -> Reply:
    viewer = caller.viewer
    with caller.memory.store.read() as connection:
        fact = get_fact(connection, viewer, fact_id)
        standing = fact.standing
        others = get_facts(connection, viewer, filter(None, [standing.head, *standing.replaces])).values()
    blocks = [block(Shape.TEXT, done), *fact_item(fact, viewer)]
    if fact.status is Status.ACTIVE:
        heading, shown = "It replaces", [other for other in others if other.id in standing.replaces][:1]
    else:
        heading, shown = "What holds now", [other for other in others if other.status is Status.ACTIVE]
    if shown:
        blocks += [
            block(Shape.HEADING, heading),
            *(line for other in shown for line in fact_item(other, viewer)),
        ]
    return Reply(blocks, fact_json(fact))
