from sqlalchemy import BigInteger, Column, Date, Float, Table, Text

from memory.db.columns import Instant, flag, metadata, primary_id

# Counts only, never words.
llm_usage = Table(
    "llm_usage",
    metadata,
    Column("day", Date, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("purpose", Text, primary_key=True),
    Column("calls", BigInteger, nullable=False),
    Column("unpriced_calls", BigInteger, nullable=False),
    Column("prompt_chars", BigInteger, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("dollars", Float, nullable=False),
)

tuned_prompts = Table(
    "tuned_prompts",
    metadata,
    primary_id(),
    Column("extract", Text, nullable=False),
    Column("consolidate", Text, nullable=False),
    Column("adopted_at", Instant, nullable=False),
    flag("is_rolled_back"),
)
