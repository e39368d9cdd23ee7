"""An inverted index in two sorted arrays: a large one, and a small one that takes the additions."""

import numpy as np
from numpy.typing import NDArray

from memory.index.terms import Terms

Rows = NDArray[np.intp]

MAX_RECENT_SHARE = 1 / 32


class Postings:
    def __init__(self) -> None:
        # Each value is a term in the high half and a row in the low half.
        self._settled = np.empty(0, dtype=np.uint64)
        self._recent = np.empty(0, dtype=np.uint64)
        self._unsorted: list[NDArray[np.uint64]] = []

    def add(self, terms: Terms, rows: Rows) -> None:
        self._unsorted.append(terms.astype(np.uint64) << np.uint64(32) | rows.astype(np.uint64))

    def rows_with(self, term: int) -> Rows:
        """Ascending. A row appears as often as the term does in it."""
        if self._unsorted:
            self._sort()
        bounds = np.array([term << 32, term << 32 | 0xFFFFFFFF], dtype=np.uint64)
        found = [part[slice(*part.searchsorted(bounds))] for part in (self._settled, self._recent)]
        return (np.concatenate(found) & np.uint64(0xFFFFFFFF)).astype(np.intp)

    def occur(self, terms: Terms) -> NDArray[np.bool_]:
        """In any row, readable or not."""
        if self._unsorted:
            self._sort()
        first = terms.astype(np.uint64) << np.uint64(32)
        last = first | np.uint64(0xFFFFFFFF)
        counts = [
            part.searchsorted(last) - part.searchsorted(first) for part in (self._settled, self._recent)
        ]
        return np.asarray(counts[0] + counts[1] > 0)

    def _sort(self) -> None:
        recent = np.concatenate([self._recent, *self._unsorted])
        self._unsorted.clear()
        recent.sort()
        if len(recent) > len(self._settled) * MAX_RECENT_SHARE:
            self._settled = np.concatenate([self._settled, recent])
            self._settled.sort(kind="stable")  # merges the two runs
            recent = recent[:0].copy()
        self._recent = recent
