from sqlalchemy import Column, Index, Integer, Table, Text, UniqueConstraint

from memory.db.columns import Instant, flag, metadata, primary_id, reference

# A row for each channel that a bot has been in.
coverage = Table(
    "coverage",
    metadata,
    reference("channel_id", "channels", primary_key=True, autoincrement=False),
    Column("planned_at", Instant, nullable=False),  # all history until then is read, or has a scan
    Column("fully_planned_at", Instant, nullable=False),  # the last scan back to the first message
    flag("has_unreadable"),
)

# History that is yet to be read. A row goes when its scan ends.
scans = Table(
    "scans",
    metadata,
    primary_id(),
    reference("channel_id", "channels"),
    Column("thread", Text, nullable=False),  # empty for the channel itself
    Column("floor", Instant),  # how far back to go; without one, to the first message
    Column("cursor", Text),  # the source id of the last message read
    Column("cursor_at", Instant),
    Column("ready_at", Instant, nullable=False, index=True),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("error", Text),
    Index(None, "channel_id", "thread"),
    sqlite_autoincrement=True,  # a page in flight must not move a newer scan that took its id
)

pauses = Table(
    "pauses",
    metadata,
    primary_id(),
    reference("channel_id", "channels", index=True),
    Column("began_at", Instant, nullable=False),
    Column("ended_at", Instant),
)

# Files in chat that may be transcripts. A row goes with its message.
uploads = Table(
    "uploads",
    metadata,
    primary_id(),
    reference("message_id", "messages"),
    Column("file_id", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("ready_at", Instant, index=True),  # cleared once it is dealt with
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("error", Text),
    reference("meeting_channel_id", "channels", nullable=True),
    UniqueConstraint("message_id", "file_id"),
    sqlite_autoincrement=True,
)
