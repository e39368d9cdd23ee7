"""Says what became of the messages."""

from bot.commands.caller import Caller
from bot.commands.reply import Reply, Shape, block, strong, warning
from bot.commands.spending import spending
from bot.commands.wording import counted
from memory.capture.scans import gaps
from memory.diary.reads import Outcome, count_failures, count_outcomes
from memory.facts.reads import count_facts
from memory.facts.vocabulary import Status

SHOWN_ERRORS = 3
SHOWN_GAPS = 10


def status(caller: Caller) -> Reply:
    viewer = caller.viewer
    with caller.memory.store.read() as connection:
        outcomes = count_outcomes(connection, viewer)
        facts = count_facts(connection, viewer)
        incomplete = gaps(connection, viewer)
        errors = [error for error, _ in count_failures(connection, viewer, SHOWN_ERRORS)]
    messages, channels = sum(outcomes.values()), len(viewer.channel_ids)
    blocks = [
        block(Shape.TEXT, strong(counted(messages, "message")), f" in {counted(channels, 'channel')}"),
        block(Shape.NOTE, ", ".join(f"{n:,} {outcome.replace('_', ' ')}" for outcome, n in outcomes.items())),
        block(Shape.TEXT, strong(counted(facts[Status.ACTIVE], "active fact"))),
        block(
            Shape.NOTE, ", ".join(f"{n:,} {name}" for name, n in facts.items() if name is not Status.ACTIVE)
        ),
        *(block(Shape.TEXT, warning("Failed: "), error) for error in errors),
        *(
            block(
                Shape.TEXT,
                warning("History incomplete: "),
                f"#{gap.channel}. ",
                gap.error or "Still reading.",
            )
            for gap in sorted(incomplete, key=lambda gap: not gap.error)[:SHOWN_GAPS]
        ),
    ]
    data: dict[str, object] = {
        "messages": messages,
        "facts": facts[Status.ACTIVE],
        "pending": outcomes[Outcome.PENDING],
        "failed": outcomes[Outcome.FAILED],
        "channels": channels,
        "outcomes": outcomes,
        "facts_by_status": facts,
        "errors": errors,
        "incomplete": [{"channel": gap.channel, "error": gap.error} for gap in incomplete],
    }
    if spent := spending(caller):
        blocks += spent.blocks
        data["llm"] = spent.data
    return Reply(blocks, data)
