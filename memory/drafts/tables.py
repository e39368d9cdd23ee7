from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from memory.db.columns import Id, Instant, metadata, primary_id, reference

drafts = Table(
    "drafts",
    metadata,
    primary_id(),
    reference("author_id", "people", nullable=True, index=True),  # none for the operator
    reference("channel_id", "channels", nullable=True),  # its audience; none for the author alone
    Column("title", Text, nullable=False),
    Column("updated_at", Instant, nullable=False),
    sqlite_autoincrement=True,  # a page left open must never reach a later draft by a deleted one's id
)

draft_sections = Table(
    "draft_sections",
    metadata,
    primary_id(),
    Column("draft_id", Id, ForeignKey("drafts.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("position", Integer, nullable=False),
    Column("heading", Text, nullable=False, server_default=""),
    Column("text", Text, nullable=False, server_default=""),
    Column("version", Integer, nullable=False, server_default="1"),
    Column("accepted_version", Integer),
    reference("accepted_into", "channels", nullable=True),
    Column("thread", Text, nullable=False),  # of the diary's messages that accepting it writes
    sqlite_autoincrement=True,
)

draft_citations = Table(
    "draft_citations",
    metadata,
    Column("section_id", Id, ForeignKey("draft_sections.id", ondelete="CASCADE"), primary_key=True),
    reference("fact_id", "facts", primary_key=True, index=True),
)
