from enum import StrEnum

from sqlalchemy import Column, Float, Index, Integer, Table, Text, UniqueConstraint, true

from memory.db.columns import Instant, choice, flag, metadata, primary_id, reference


class EventKind(StrEnum):
    POSTED = "posted"
    EDITED = "edited"
    DELETED = "deleted"
    FORGOTTEN = "forgotten"
    REACTED = "reacted"
    UNREACTED = "unreacted"


class WindowState(StrEnum):
    PENDING = "pending"
    NOISE = "noise"
    DONE = "done"
    FAILED = "failed"


windows = Table(
    "windows",
    metadata,
    primary_id(),
    reference("channel_id", "channels"),
    Column("thread", Text, nullable=False),  # empty for a burst in the channel itself
    Column("first_at", Instant, nullable=False),
    Column("last_at", Instant, nullable=False),
    Column("size", Integer, nullable=False),
    choice("state", WindowState),
    flag("is_backlog"),  # history waits behind live conversation
    Column("ready_at", Instant, nullable=False),  # a lease moves this to its own end
    Column("lease", Text),  # cleared when the window reopens, so that a stale result cannot commit
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("error", Text),
    Column("extractor", Text),
    Index(None, "channel_id", "thread", "last_at"),
    Index(None, "state", "is_backlog", "first_at"),
)

meetings = Table(
    "meetings",
    metadata,
    primary_id(),
    reference("channel_id", "channels"),
    Column("title", Text, nullable=False),
    # Only a meeting held in chat has these. Any other is a recording.
    Column("held_from", Instant),
    Column("held_until", Instant),
    reference("named_by", "people", nullable=True),
    UniqueConstraint("channel_id", "title"),
)

# The diary's present state, one row for each message. A row outlives its text, as a tombstone.
messages = Table(
    "messages",
    metadata,
    primary_id(),
    reference("channel_id", "channels"),
    Column("source_id", Text, nullable=False),
    reference("author_id", "people", nullable=True, index=True),  # unknown if only its deletion was seen
    Column("said_at", Instant, nullable=False),
    Column("edited_at", Instant),
    Column("thread", Text),
    Column("reply_to", Text),
    Column("url", Text),
    reference("window_id", "windows", nullable=True, index=True),
    reference("meeting_id", "meetings", nullable=True, index=True),
    Column("offset_seconds", Float),
    flag("is_automatic"),
    flag("is_noise"),
    flag("is_erased"),
    UniqueConstraint("channel_id", "source_id"),
    Index(None, "channel_id", "said_at"),
)
# For counting. They are partial, so that no other query prefers them to the index on time.
IS_ERASED = messages.c.is_erased == true()
IS_KEPT_NOISE = messages.c.is_noise & ~messages.c.is_erased
Index("ix_messages_erased", messages.c.channel_id, sqlite_where=IS_ERASED, postgresql_where=IS_ERASED)
Index("ix_messages_noise", messages.c.channel_id, sqlite_where=IS_KEPT_NOISE, postgresql_where=IS_KEPT_NOISE)

message_texts = Table(
    "message_texts",
    metadata,
    reference("message_id", "messages", primary_key=True, autoincrement=False),
    Column("text", Text, nullable=False),
)

# Keyed by source id, since a reaction can arrive before its message.
reactions = Table(
    "reactions",
    metadata,
    reference("channel_id", "channels", primary_key=True),
    Column("source_id", Text, primary_key=True),
    reference("person_id", "people", primary_key=True),
    Column("emoji", Text, primary_key=True),
    Column("at", Instant, nullable=False),
    flag("is_present"),
)

diary_events = Table(
    "diary_events",
    metadata,
    primary_id(),
    reference("channel_id", "channels"),
    Column("source_id", Text, nullable=False),
    choice("kind", EventKind),
    reference("person_id", "people", nullable=True),
    Column("at", Instant, nullable=False),
    info={"append_only": True},
)
