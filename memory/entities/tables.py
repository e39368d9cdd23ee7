from enum import StrEnum

from sqlalchemy import Column, Index, Table, Text

from memory.db.columns import Instant, choice, flag, metadata, primary_id, reference


class EditKind(StrEnum):
    MERGE = "merge"  # `value` is the other name
    KEEP_APART = "keep_apart"
    SET_KIND = "set_kind"
    SET_FIELD = "set_field"


# An entity is nothing but its mentions and edits, so each viewer gets only the names that they may read.
mentions = Table(
    "mentions",
    metadata,
    reference("fact_id", "facts", primary_key=True),
    Column("key", Text, primary_key=True),
    reference("channel_id", "channels"),
    Column("name", Text, nullable=False),
    Column("kind", Text),
    flag("is_person"),
    Index(None, "key", "channel_id", "fact_id", "name", "kind", "is_person"),  # all that a card needs
)

entity_edits = Table(
    "entity_edits",
    metadata,
    primary_id(),
    reference("channel_id", "channels"),  # whose readers see the edit
    Column("key", Text, nullable=False, index=True),
    choice("kind", EditKind),
    Column("field", Text),
    Column("value", Text, nullable=False),
    reference("person_id", "people", nullable=True),
    Column("at", Instant, nullable=False),
    Column("undone_at", Instant),
)
