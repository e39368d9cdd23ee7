"""Lists facts, and shows one fact's evidence and history."""

from bot.commands.as_json import fact_json
from bot.commands.caller import Caller
from bot.commands.reply import Block, Button, Reply, Shape, block, code, quiet, say, strong
from bot.commands.wording import day, details_of, fact_item, quote_block, statement_of
from memory.facts.history import LogEntry, history_of
from memory.facts.reads import get_fact, get_facts, in_order_said, list_facts
from memory.facts.requests import Operation
from memory.facts.vocabulary import Kind, Status, fact_label, parse_fact_label

_DONE = {
    Operation.CREATE_FACT: "Created",
    Operation.ARCHIVE_FACT: "Archived",
    Operation.INVALIDATE_FACT: "Invalidated",
    Operation.REACTIVATE_FACT: "Restored",
    Operation.WITHDRAW_FACT: "Withdrawn",
    Operation.CORRECT_STATEMENT_TYPO: "Spelling corrected",
}


def facts(caller: Caller, *, everything: bool = False, kind: Kind | None = None) -> Reply:
    with caller.memory.store.read() as connection:
        listed = [
            fact
            for fact in list_facts(connection, caller.viewer)
            if (everything or fact.status is Status.ACTIVE) and kind in (None, fact.kind)
        ]
    blocks = [line for fact in listed for line in fact_item(fact, caller.viewer)]
    return Reply(blocks or say("No facts yet.").blocks, [fact_json(fact) for fact in listed])


def why(caller: Caller, label: str) -> Reply:
    viewer = caller.viewer
    with caller.memory.store.read() as connection:
        fact = get_fact(connection, viewer, parse_fact_label(label))
        history = history_of(connection, viewer, fact.id)
        standing = fact.standing
        related: dict[str, list[int | None]] = {
            "Part of": [standing.folded_into],
            "What holds now": [standing.head if fact.status is not Status.ACTIVE else None],
            "Disputed by": list(standing.disputes),
            "It replaced": list(standing.replaces),
        }
        others = get_facts(connection, viewer, {id_ for ids in related.values() for id_ in ids if id_})
    buttons = (Button("Wrong", "wrong", fact.label),) if fact.status is Status.ACTIVE else ()
    strength = quiet(f" · strength {fact.strength:.2f}")
    blocks = [
        block(Shape.TEXT, code(fact.label), " ", strong(statement_of(fact))),
        block(Shape.NOTE, *details_of(fact, viewer), strength, buttons=buttons),
    ]
    if evidence := [*fact.evidence, *filter(None, [fact.completion])]:
        blocks.append(block(Shape.HEADING, "Evidence"))
        blocks += [quote_block(item.message, viewer, item.quote) for item in in_order_said(evidence)]
    for heading, ids in related.items():
        if lines := [line for id_ in ids if id_ for line in fact_item(others[id_], viewer)]:
            blocks += [block(Shape.HEADING, heading), *lines]
    blocks += [block(Shape.HEADING, "History"), *(_history_item(entry, caller) for entry in history)]
    logged = [
        {
            "operation": entry.operation,
            "by": entry.actor,
            "reason": entry.reason,
            "time": entry.at.isoformat(),
        }
        for entry in history
    ]
    return Reply(blocks, fact_json(fact) | {"history": logged})


def describe_change(entry: LogEntry) -> str:
    change = entry.change
    if change.link:
        relation = f"{change.link.relation.replace('_', ' ')} {fact_label(change.link.target_id)}"
        return f"{'Unlinked' if change.link.is_severed else 'Linked'} ({relation})"
    if entry.operation is Operation.UPDATE_STRENGTH:
        return f"Strength changed from {change.before.strength:.2f} to {change.after.strength:.2f}"
    if change.dropped:
        return "Parted from its edited messages"
    return _DONE[entry.operation]


def _history_item(entry: LogEntry, caller: Caller) -> Block:
    reason = f": “{entry.reason}”" if entry.reason else ""
    when = quiet(f"{day(entry.at, caller.viewer)} ")
    return block(Shape.ITEM, when, f"{describe_change(entry)} by {entry.actor}{reason}")
