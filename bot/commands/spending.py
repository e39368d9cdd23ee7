"""Words what the LLM has cost, and what it will."""

from dataclasses import asdict

from sqlalchemy import Connection

from bot.commands.caller import Caller
from bot.commands.reply import Reply, Shape, block, strong, warning
from bot.commands.wording import counted
from config.llm import LlmSettings
from memory.consolidation.llm.estimate import Estimate
from memory.consolidation.llm.instructions import current_instructions
from memory.db.columns import now
from memory.llm.client import Llm
from memory.llm.ledger import Usage, budget_refusal, total_usage


def spending(caller: Caller) -> Reply | None:
    """It counts the work on every channel, so it is for the operator alone."""
    llm = caller.memory.llm
    with caller.memory.store.read() as connection:
        return _ledger(connection, llm) if llm and caller.viewer.is_operator else None


def _ledger(connection: Connection, llm: Llm) -> Reply:
    today, ever = total_usage(connection, day=now().date()), total_usage(connection)
    version = current_instructions(connection).version
    blocks = [
        block(Shape.TEXT, strong(llm.model), f" with prompts {version}"),
        block(Shape.NOTE, f"Today: {_used(today)}; the daily budget is {_budget(llm.settings)}"),
        block(Shape.NOTE, f"In all: {_used(ever)}"),
    ]
    if refusal := budget_refusal(connection, llm.settings):
        blocks.append(block(Shape.TEXT, warning(refusal)))
    data = {
        "model": llm.model,
        "prompts": version,
        "today": asdict(today),
        "total": asdict(ever),
        "daily_dollars": llm.settings.daily_dollars,
        "daily_tokens": llm.settings.daily_tokens,
    }
    return Reply(blocks, data)


def forecast(estimate: Estimate, llm: Llm) -> str:
    dollars = estimate.dollars(llm.model)
    price = "at a price that litellm does not know" if dollars is None else f"about {_dollars(dollars)}"
    return (
        f"Estimate: {counted(estimate.messages, 'message')} for {llm.model}, roughly {estimate.tokens:,} "
        f"tokens, {price}. The daily budget is {_budget(llm.settings)}."
    )


def _used(usage: Usage) -> str:
    parts = [
        counted(usage.calls, "call"),
        f"{usage.input_tokens:,} tokens in",
        f"{usage.output_tokens:,} out",
    ]
    if usage.calls > usage.unpriced_calls:
        parts.append(_dollars(usage.dollars))
    if usage.unpriced_calls:
        parts.append(f"price unknown for {counted(usage.unpriced_calls, 'call')}")
    return ", ".join(parts)


def _budget(settings: LlmSettings) -> str:
    tokens = "" if settings.daily_tokens is None else f" or {settings.daily_tokens:,} tokens"
    return _dollars(settings.daily_dollars) + tokens


def _dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"
