from enum import StrEnum

from sqlalchemy import JSON, Column, Date, Float, Index, Integer, Table, Text

from memory.db.columns import Id, Instant, choice, flag, metadata, primary_id, reference
from memory.facts.requests import ActorKind, Operation
from memory.facts.vocabulary import Kind, Relation, Role, Status


class Use(StrEnum):
    STATEMENT = "statement"
    QUOTE = "quote"
    REASON = "reason"


facts = Table(
    "facts",
    metadata,
    primary_id(),
    reference("channel_id", "channels"),
    choice("kind", Kind),
    choice("status", Status),
    choice("verdict", Status, nullable=True),  # what a person ruled, which nothing automatic undoes
    Column("statement_id", Id),  # a wording
    Column("strength", Float, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("said_at", Instant, nullable=False),
    reference("author_id", "people"),
    reference("owner_id", "people", nullable=True, index=True),
    Column("due", Date),
    Column("extractor", Text, nullable=False),
    flag("is_misread"),  # invalidated, though the quoted words themselves are right
    flag("is_doubted"),
    Column("version", Integer, nullable=False),
    Index(None, "channel_id", "said_at"),
    Index(None, "said_at"),
    sqlite_autoincrement=True,  # an id is never given twice, even after an older backup is restored
)

# Every word that belongs to a fact. Erasure empties `text`; the log holds only these ids.
wordings = Table(
    "wordings",
    metadata,
    primary_id(),
    reference("fact_id", "facts", index=True),
    choice("use", Use),
    reference("author_id", "people", nullable=True),  # of a reason
    Column("text", Text),
)

fact_source_links = Table(
    "fact_source_links",
    metadata,
    reference("fact_id", "facts", primary_key=True),
    reference("message_id", "messages", primary_key=True, index=True),
    choice("role", Role),
    reference("quote_id", "wordings", index=True),
)

fact_links = Table(
    "fact_links",
    metadata,
    reference("source_id", "facts", primary_key=True),
    reference("target_id", "facts", primary_key=True, index=True),
    choice("relation", Relation),
    flag("is_severed"),  # by a person; the row stays so that no model links the two again
)

fact_evolution_log = Table(
    "fact_evolution_log",
    metadata,
    primary_id(),
    reference("fact_id", "facts", index=True),
    choice("operation", Operation),
    Column("change", JSON, nullable=False),
    choice("actor", ActorKind),
    reference("person_id", "people", nullable=True),
    Column("actor_name", Text),  # a model and its version
    reference("reason_id", "wordings", nullable=True),
    Column("at", Instant, nullable=False),
    info={"append_only": True},
    sqlite_autoincrement=True,
)

# Requests to invalidate that wait for an admin. A report closes with the next verdict on its fact.
reports = Table(
    "reports",
    metadata,
    primary_id(),
    reference("fact_id", "facts", index=True),
    reference("person_id", "people", nullable=True),
    reference("reason_id", "wordings"),
    Column("at", Instant, nullable=False),
    flag("is_closed"),
)
