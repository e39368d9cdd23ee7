from sqlalchemy import BigInteger, Column, Date, Float, Table, Text

from memory.db.columns import metadata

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
