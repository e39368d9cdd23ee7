"""Gathers every concept's tables."""

import memory.access.passes
import memory.access.tables
import memory.backup.tables
import memory.briefs.tables
import memory.capture.tables
import memory.diary.tables
import memory.drafts.tables
import memory.entities.tables
import memory.facts.tables
import memory.index.claims
import memory.index.tables
import memory.llm.tables
import memory.outbox  # noqa: F401
from memory.db.columns import metadata

__all__ = ["metadata"]
