"""Asks Chroma which messages are worth scoring, where there are too many to score them all."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from memory.bootstrap import Memory
from memory.index.embedder import Vectors
from memory.index.postings import Rows
from memory.recall.screen import SearchScope

# Chroma's own filters are slow, so it is asked for more than is needed, and its answer is screened here.
OVER_FETCH = 2
MIN_SHARE = 0.2  # of all messages; a narrower scope would need too many


def chroma_shortlist(
    memory: Memory, connection: Connection, scope: SearchScope, vector: Vectors, count: int
) -> Rows | None:
    """None if every row should be scored after all."""
    share = len(scope.rows) / max(scope.index.size, 1)
    if len(scope.rows) < memory.settings.chroma_min_rows or share < MIN_SHARE or memory.chroma is None:
        return None
    found = memory.chroma.nearest(connection, vector, round(count * OVER_FETCH / share))
    if found is None:
        return None
    nearest = _message_rows(scope, found.nearest)
    # Otherwise hidden channels crowded out what the viewer may read.
    return np.union1d(nearest, _message_rows(scope, found.lacking)) if len(nearest) >= count else None


def _message_rows(scope: SearchScope, keys: Sequence[int]) -> Rows:
    return scope.rows_of([key for key in keys if key > 0])
