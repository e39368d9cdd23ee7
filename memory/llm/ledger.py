"""Counts tokens and their cost, and holds the daily budget."""

from dataclasses import asdict, dataclass, fields
from datetime import date

from sqlalchemy import Connection, func, insert, select, update

from config.llm import LlmSettings
from memory.db.columns import now
from memory.llm.tables import llm_usage


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    unpriced_calls: int = 0  # to a model whose price litellm does not know
    prompt_chars: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def record_usage(connection: Connection, model: str, purpose: str, usage: Usage) -> None:
    key = {"day": now().date(), "model": model, "purpose": purpose}
    added = {name: llm_usage.c[name] + amount for name, amount in asdict(usage).items()}
    if not connection.execute(update(llm_usage).filter_by(**key).values(added)).rowcount:
        connection.execute(insert(llm_usage), key | asdict(usage))


def total_usage(connection: Connection, **only: date | str) -> Usage:
    """Of everything, or of one `day`, `model` or `purpose`."""
    sums = [func.coalesce(func.sum(llm_usage.c[field.name]), 0) for field in fields(Usage)]
    *counts, dollars = connection.execute(select(*sums).select_from(llm_usage).filter_by(**only)).one()
    calls, unpriced_calls, prompt_chars, input_tokens, output_tokens = map(int, counts)
    return Usage(calls, unpriced_calls, prompt_chars, input_tokens, output_tokens, float(dollars))


def budget_refusal(connection: Connection, settings: LlmSettings) -> str | None:
    """Why no further call may start today. Calls in flight finish, so the limit can be passed by those."""
    today = total_usage(connection, day=now().date())
    if today.dollars >= settings.daily_dollars:
        limit, setting = f"${settings.daily_dollars:,.2f}", "DOLLARS"
    elif settings.daily_tokens is not None and today.tokens >= settings.daily_tokens:
        limit, setting = f"{settings.daily_tokens:,} tokens", "TOKENS"
    else:
        return None
    return (
        f"The model's daily budget of {limit} is spent. "
        f"It renews at midnight UTC, or raise TEAMLORE_LLM_DAILY_{setting}."
    )
