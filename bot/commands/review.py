"""The review queue, and the rulings that empty it."""

from dataclasses import dataclass

from bot.commands.as_json import fact_json
from bot.commands.caller import Caller
from bot.commands.reply import Block, Button, Reply, Shape, block, quiet, say, strong
from bot.commands.verdicts import rule
from bot.commands.wording import fact_item
from memory.entities.reads import Entities, Entity
from memory.errors import NotAllowedError
from memory.facts.review import Dispute, ReportedFact, open_disputes, reported_facts
from memory.facts.verdicts import Verdicts

SHOWN_OF_EACH = 5


@dataclass(frozen=True, slots=True)
class Queue:
    disputes: list[Dispute]
    reported: list[ReportedFact]
    merges: list[tuple[Entity, Entity]]


def waiting_for_review(caller: Caller, limit: int) -> Queue:
    viewer = caller.viewer
    if not (viewer.managed_ids or viewer.is_operator):
        raise NotAllowedError("Only an admin can review.")
    with caller.memory.store.read() as connection:
        disputes = open_disputes(connection, viewer, limit)
        reported = reported_facts(connection, viewer, limit)
        managed = Entities(connection, viewer.within(viewer.managed_ids), caller.memory.settings.entities)
        return Queue(disputes, reported, managed.merge_suggestions()[:limit])


def review(caller: Caller, limit: int = SHOWN_OF_EACH) -> Reply:
    queue = waiting_for_review(caller, limit)
    disputes, reported, merges = queue.disputes, queue.reported, queue.merges
    blocks = [line for one in reported for line in _reported(caller, one)]
    blocks += [line for dispute in disputes for line in _disputed(caller, dispute)]
    if merges:
        blocks.append(block(Shape.HEADING, "The same thing?"))
    for one, other in merges:
        pair = f"{one.key} {other.key}"
        buttons = (Button("Merge", "merge", pair), Button("Keep apart", "keep-apart", pair))
        blocks.append(block(Shape.ITEM, strong(one.name), " and ", strong(other.name), buttons=buttons))
    data = {
        "disputes": [[fact_json(dispute.newer), fact_json(dispute.older)] for dispute in disputes],
        "reported": [fact_json(one.fact) | {"reasons": [r.reason for r in one.reports]} for one in reported],
        "merges": [[one.name, other.name] for one, other in merges],
    }
    return Reply(blocks or say("Nothing waits for review.").blocks, data)


def uphold(caller: Caller, label: str) -> Reply:
    return rule(caller, label, "Upheld.", Verdicts.uphold)


def keep_both(caller: Caller, label: str) -> Reply:
    return rule(caller, label, "Both stand.", Verdicts.keep_both)


def dismiss(caller: Caller, label: str) -> Reply:
    return rule(caller, label, "Left as it is.", Verdicts.dismiss_reports)


def _reported(caller: Caller, reported: ReportedFact) -> list[Block]:
    label = reported.fact.label
    if reported.is_said_again:
        heading = "Said again"
        buttons = (Button("Restore", "restore", label), Button("Still wrong", "dismiss", label))
    else:
        heading = "Reported as wrong"
        invalidate = Button("Invalidate", "invalidate", f"{label} Reported as wrong.")
        buttons = (invalidate, Button("It stands", "dismiss", label))
    return [
        block(Shape.HEADING, heading),
        *fact_item(reported.fact, caller.viewer, buttons),
        *(block(Shape.QUOTE, f"“{one.reason}” ", quiet(f"— {one.by}")) for one in reported.reports[:3]),
    ]


def _disputed(caller: Caller, dispute: Dispute) -> list[Block]:
    newer, older = dispute.newer.label, dispute.older.label
    buttons = (
        Button(f"{newer} holds", "uphold", newer),
        Button(f"{older} holds", "uphold", older),
        Button("Both hold", "keep-both", newer),
    )
    return [
        block(Shape.HEADING, "Disputed"),
        *fact_item(dispute.newer, caller.viewer),
        *fact_item(dispute.older, caller.viewer, buttons),
    ]
