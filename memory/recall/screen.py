"""Screen: the rows that the viewer may read and the conditions admit. Rank sees nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memory.index.bm25 import Bm25, best
from memory.index.embedder import Vectors
from memory.index.postings import Rows
from memory.index.resident import Mask, ResidentIndex
from memory.recall.recode import Conditions

NARROW_SHARE = 0.2  # below it, gathering the rows' vectors is quicker than scoring them all


@dataclass(frozen=True, slots=True)
class SearchScope:
    """Good only while its index is held."""

    index: ResidentIndex
    mask: Mask
    rows: Rows
    bm25: Bm25
    shortlist: Callable[["SearchScope", Vectors, int], Rows | None] | None = None  # spares scoring every row

    def nearest(self, vector: Vectors, count: int) -> Rows:
        if self.shortlist and (rows := self.shortlist(self, vector, count)) is not None:
            return rows[best(self.index.cosines(vector, rows), count)]
        if len(self.rows) < NARROW_SHARE * self.index.size:
            return self.rows[best(self.index.cosines(vector, self.rows), count)]
        return self.rows[best(self.index.cosines(vector)[self.rows], count)]

    def rows_of(self, ids: list[int]) -> Rows:
        """Without those that are out of scope."""
        rows = self.index.rows_of(ids)
        rows = rows[rows >= 0]
        return rows[self.mask[rows]]

    def speaking(self, person_ids: set[int]) -> set[int]:
        if not person_ids:
            return set()
        counts = np.bincount(self.index.authors[self.rows], minlength=max(person_ids) + 1)
        return {person_id for person_id in person_ids if counts[person_id]}

    def last_said(self, asked_at: datetime) -> datetime:
        latest = self.index.times[: self.index.size].max(where=self.mask, initial=0)
        return datetime.fromtimestamp(latest, asked_at.tzinfo) if latest else asked_at


def screen(index: ResidentIndex, conditions: Conditions, as_of: datetime | None) -> SearchScope:
    mask, times = index.within(conditions.viewer.channel_ids), index.times[: index.size]
    if as_of:
        mask &= times <= as_of.timestamp()
    if period := conditions.said_within:
        mask &= (times >= period.start.timestamp()) & (times < period.end.timestamp())
    return SearchScope(index, mask, np.flatnonzero(mask), Bm25(index, mask))
