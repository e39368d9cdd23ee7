"""The index as a process holds it: arrays that follow `index_entries`, for messages or for facts."""

import os
import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray
from sqlalchemy import Connection, case, func, select

from memory.db.columns import AnyRow
from memory.index.embedder import Vectors
from memory.index.entries import Trait
from memory.index.postings import Postings, Rows
from memory.index.tables import index_entries
from memory.index.terms import Terms

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

ENTRIES_PER_LOAD = 20_000
ROWS_PER_THREAD = 100_000
NO_ROW = -1
_NUMBERS = ("key", "channel_id", "author_id", "window_id", "said_at", "traits")


class ResidentIndex:
    """A changed entry gets a new row, and its old row dies. Use it only inside `current`."""

    def __init__(self, embedder: str, *, of_facts: bool) -> None:
        self._embedder = embedder
        self._of_facts = of_facts
        self._lock = threading.RLock()
        self._last_entry = 0
        self._row_of_id = np.full(1, NO_ROW, dtype=np.intp)  # its last place is always empty
        self._order: dict[int, Rows] = {}
        self._unordered: list[Rows] = []
        self.postings = Postings()
        self.size = 0
        self.ids = np.empty(0, dtype=np.int64)  # of messages or facts
        self.channels = np.empty(0, dtype=np.intp)  # 0 for a dead row
        self.authors = np.empty(0, dtype=np.int32)
        self.windows = np.empty(0, dtype=np.int64)
        self.times = np.empty(0, dtype=np.float64)
        self.traits = np.empty(0, dtype=np.uint8)
        self.lengths = np.empty(0, dtype=np.float32)
        self.vectors = np.empty((0, 0), dtype=np.int8)
        self._inverse_norms = np.empty(0, dtype=np.float32)  # 0 until embedded
        self._digests = np.empty(0, dtype=np.int64)
        self._places = np.empty(0, dtype=np.int32)  # in the channel's conversation
        self._terms = np.empty(0, dtype=np.uint32)  # every row's, one row after another
        self._term_starts = np.empty(0, dtype=np.int64)
        self._term_count = 0

    @contextmanager
    def current(self, connection: Connection) -> Iterator["ResidentIndex"]:
        """Catches up and holds still. The connection must have no uncommitted index entries."""
        with self._lock:
            self._catch_up(connection)
            yield self

    @property
    def version(self) -> int:
        """Changes whenever a row may have."""
        return self._last_entry

    def within(self, channel_ids: Collection[int]) -> Mask:
        allowed = np.zeros(max(channel_ids, default=0) + 2, dtype=np.bool_)
        allowed[list(channel_ids)] = True
        return allowed.take(self.channels[: self.size], mode="clip")

    def rows_of(self, ids: Sequence[int] | NDArray[np.int64]) -> Rows:
        """NO_ROW for an id that is not indexed."""
        return self._row_of_id.take(np.asarray(ids, dtype=np.intp), mode="clip")

    def cosines(self, query: Vectors, rows: Rows | None = None) -> Scores:
        """Exact, for these rows or for all. A row without a vector scores 0."""
        chosen = slice(self.size) if rows is None else rows
        inverse_norms = self._inverse_norms[chosen]
        if not len(inverse_norms) or self.vectors.shape[1] != len(query) or not query.any():
            return np.zeros(len(inverse_norms), dtype=np.float32)
        dots = _dots(query, self.vectors[chosen])
        return np.asarray(dots * inverse_norms / np.linalg.norm(query.astype(np.float32)))

    def is_embedded(self, rows: Rows) -> Mask:
        return self._inverse_norms[rows] > 0

    def terms_in(self, rows: Rows) -> Terms:
        """Row after row, each in the order written. `lengths` tells them apart."""
        lengths = self.lengths[rows].astype(np.intp)
        shifts = self._term_starts[rows] - (np.cumsum(lengths) - lengths)
        return np.asarray(self._terms[np.repeat(shifts, lengths) + np.arange(lengths.sum())])

    def places_of(self, rows: Rows) -> Rows:
        """Where these messages stand in their channels' `conversation`."""
        if self._unordered:
            self._put_in_order()
        return self._places[rows].astype(np.intp)

    def conversation(self, channel_id: int) -> Rows:
        """A channel's rows, window by window, each window in the order said. Dead rows may linger."""
        if self._unordered:
            self._put_in_order()
        return self._order.get(channel_id, np.empty(0, dtype=np.intp))

    def _catch_up(self, connection: Connection) -> None:
        newest = connection.scalar(select(func.max(index_entries.c.id))) or 0
        if newest <= self._last_entry:
            return
        entry = index_entries.c
        own_vector = case((entry.embedder == self._embedder, entry.vector))
        query = select(*(entry[name] for name in _NUMBERS), entry.terms, own_vector)
        # "+ 0" keeps a small catch-up off the index on keys, which spans every message.
        key = entry.key if self._of_facts and not self._last_entry else entry.key + 0
        query = query.where(entry.id > self._last_entry, key < 0 if self._of_facts else key > 0)
        for entries in connection.execute(query.execution_options(yield_per=ENTRIES_PER_LOAD)).partitions():
            self._take(entries)
        self._last_entry = newest

    def _take(self, entries: Sequence[AnyRow]) -> None:
        keys, channels, authors, windows, times, traits, terms, vectors = zip(*entries, strict=True)
        ids = np.abs(np.array(keys, dtype=np.int64))
        self._row_of_id = _with_room(self._row_of_id, int(ids.max()) + 2, NO_ROW)
        rows = self._row_of_id[ids]
        digests = np.fromiter(map(hash, zip(terms, windows, traits, strict=True)), dtype=np.int64)
        # An entry that only gained its vector keeps its row.
        is_new = rows == NO_ROW
        is_new[~is_new] = self._digests[rows[~is_new]] != digests[~is_new]
        dead = rows[is_new & (rows != NO_ROW)]
        self.channels[dead], self.vectors[dead] = 0, 0
        added = np.arange(self.size, self.size + int(is_new.sum()))
        rows[is_new] = added
        self._grow(len(added))
        self._row_of_id[ids], self.ids[rows], self._digests[rows] = rows, ids, digests
        self.authors[rows], self.windows[rows], self.times[rows] = authors, windows, times
        self.traits[rows] = traits
        self.channels[rows] = np.where(self.traits[rows] & Trait.ERASED.value, 0, channels)
        new_terms = [one for one, wanted in zip(terms, is_new.tolist(), strict=True) if wanted]
        lengths = np.fromiter(map(len, new_terms), dtype=np.intp) // 4
        self.lengths[added] = lengths
        self._take_terms(added, lengths, np.frombuffer(b"".join(new_terms), dtype="<u4"))
        self._take_vectors(rows, vectors)
        if not self._of_facts:
            self._unordered.append(added)

    def _take_terms(self, rows: Rows, lengths: Rows, terms: Terms) -> None:
        self.postings.add(terms, np.repeat(rows, lengths))
        first, self._term_count = self._term_count, self._term_count + len(terms)
        self._terms = _with_room(self._terms, self._term_count)
        self._terms[first : self._term_count] = terms
        self._term_starts[rows] = first + np.cumsum(lengths) - lengths

    def _take_vectors(self, rows: Rows, vectors: Sequence[bytes | None]) -> None:
        self._inverse_norms[rows] = 0
        present = [vector for vector in vectors if vector]
        if not present:
            return
        matrix = np.frombuffer(b"".join(present), dtype=np.int8).reshape(len(present), -1)
        if not self.vectors.shape[1]:
            self.vectors = np.zeros((len(self.ids), matrix.shape[1]), dtype=np.int8)
        rows = rows[np.fromiter(map(bool, vectors), dtype=np.bool_)]
        self.vectors[rows] = matrix
        self._inverse_norms[rows] = np.maximum(np.asarray(simsimd.dot(matrix, matrix)), 1) ** -0.5

    def _grow(self, by: int) -> None:
        self.size += by
        columns = ("ids", "channels", "authors", "windows", "times", "traits", "lengths", "vectors")
        for name in (*columns, "_inverse_norms", "_digests", "_places", "_term_starts"):
            setattr(self, name, _with_room(getattr(self, name), self.size))

    def _put_in_order(self) -> None:
        added = np.concatenate(self._unordered)
        self._unordered.clear()
        added = added[np.argsort(self.channels[added], kind="stable")]
        channel_ids, starts = np.unique(self.channels[added], return_index=True)
        for channel_id, rows in zip(channel_ids.tolist(), np.split(added, starts[1:]), strict=False):
            known = self._order.get(channel_id, rows[:0])
            # New messages mostly fall in the last windows, so only the tail needs sorting.
            cut = self.windows[known].searchsorted(self.windows[rows].min())
            tail = np.concatenate([known[cut:], rows])
            tail = tail[np.lexsort((self.ids[tail], self.times[tail], self.windows[tail]))]
            self._order[channel_id] = np.concatenate([known[:cut], tail])
            self._places[tail] = cut + np.arange(len(tail))


def _dots(query: Vectors, vectors: Vectors) -> Scores:
    def of(part: Vectors) -> Scores:
        dots = simsimd.cdist(query[None], part, metric="dot", out_dtype="float32")
        return np.asarray(dots, dtype=np.float32).ravel()

    parts = min(len(vectors) // ROWS_PER_THREAD, os.cpu_count() or 1)
    if parts < 2:
        return of(vectors)
    with ThreadPoolExecutor(parts) as threads:
        return np.concatenate(list(threads.map(of, np.array_split(vectors, parts))))


def _with_room(array: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    if len(array) >= size:
        return array
    grown = np.zeros((max(size, len(array) * 3 // 2), *array.shape[1:]), dtype=array.dtype)
    grown[: len(array)] = array
    if fill:
        grown[len(array) :] = fill
    return grown
