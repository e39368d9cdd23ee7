from sqlalchemy import Column, Table

from memory.db.columns import Instant, metadata, primary_id

# Tells a running `teamlore serve` that the store changed under it.
restores = Table(
    "restores", metadata, primary_id(), Column("at", Instant, nullable=False), info={"transient": True}
)
