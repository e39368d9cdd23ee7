from sqlalchemy import Column, Double, LargeBinary, Table, Text

from memory.db.columns import Id, metadata, primary_id

# One row for each message and fact. A change rewrites the row under a new id, and writers commit in
# turn, so a reader catches up by asking for the ids past the last that it saw.
index_entries = Table(
    "index_entries",
    metadata,
    primary_id(),
    Column("key", Id, nullable=False, unique=True),  # a message's id, or a fact's id negated
    Column("channel_id", Id, nullable=False),
    Column("author_id", Id, nullable=False),
    Column("window_id", Id, nullable=False),  # 0 for none
    Column("said_at", Double, nullable=False),  # seconds since the epoch
    Column("traits", Id, nullable=False),
    Column("terms", LargeBinary, nullable=False),  # hashes, so the index holds no words
    Column("embedder", Text, index=True),  # empty until embedded; null once erased
    Column("vector", LargeBinary),
    sqlite_autoincrement=True,
)

# At most one row: how far the Chroma server has followed `index_entries`.
chroma_mirror = Table(
    "chroma_mirror",
    metadata,
    Column("name", Text, primary_key=True),
    Column("collection_id", Text),  # null once the collection is given up
    Column("embedder", Text, nullable=False),
    Column("last_entry", Id, nullable=False, server_default="0"),
    info={"transient": True},
)
