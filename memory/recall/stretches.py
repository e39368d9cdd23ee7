"""Promising messages with the talk around them, laid end to end in the order said."""

import numpy as np

from memory.diary.windows import BURST_GAP
from memory.index.entries import Trait
from memory.index.postings import Rows
from memory.index.resident import Mask
from memory.recall.matching import Matrix
from memory.recall.screen import SearchScope

REACH = 20
BRISK_SECONDS = 60  # between messages


class Stretches:
    """A stretch never crosses a channel, a thread or a long silence."""

    def __init__(self, scope: SearchScope, seeds: Rows) -> None:
        self._scope, index = scope, scope.index
        seed_channels, seed_places = index.channels[seeds], index.places_of(seeds)
        parts, follows = [], []
        for channel_id in np.unique(seed_channels).tolist():
            order = index.conversation(channel_id)
            around = seed_places[seed_channels == channel_id, None] + np.arange(-REACH, REACH + 1)
            places = np.unique(around.clip(0, len(order) - 1))
            parts.append(order[places])
            follows.append(np.diff(places, prepend=-2) == 1)
        rows, runs = np.concatenate(parts), np.cumsum(~np.concatenate(follows))
        rows, runs = rows[scope.mask[rows]], runs[scope.mask[rows]]
        in_thread = index.traits[rows] & Trait.IN_THREAD.value > 0
        is_soon = np.abs(np.diff(index.times[rows])) <= BURST_GAP.total_seconds()
        goes_on = (np.diff(index.windows[rows]) == 0) | (is_soon & ~in_thread[1:] & ~in_thread[:-1])
        numbers = np.cumsum(np.concatenate([[False], ~goes_on | (np.diff(runs) > 0)]))
        # Other conversations come within reach too, and are of no use.
        is_kept = np.isin(numbers, numbers[np.isin(rows, seeds)])
        self.rows: Rows = rows[is_kept]
        numbers = numbers[is_kept]
        self.places = np.arange(len(self.rows))
        self.starts, self.ends = numbers.searchsorted(numbers), numbers.searchsorted(numbers, side="right")

    def has(self, offset: int) -> Mask:
        return (self.places + offset >= self.starts) & (self.places + offset < self.ends)

    def goes_on(self, offset: int) -> Mask:
        """Whether the talk runs briskly on for that many messages, even beyond the stretch."""
        index, is_brisk = self._scope.index, np.zeros(len(self.rows), dtype=np.bool_)
        channels, places = index.channels[self.rows], index.places_of(self.rows) + offset
        bounds = np.flatnonzero(np.diff(channels, prepend=0, append=0)).tolist()
        for part in map(slice, bounds, bounds[1:]):
            order = index.conversation(int(channels[part.start]))
            others = order.take(places[part], mode="clip")
            is_there = (places[part] >= 0) & (places[part] < len(order)) & self._scope.mask[others]
            seconds = np.abs(index.times[others] - index.times[self.rows[part]])
            is_brisk[part] = is_there & (seconds <= abs(offset) * BRISK_SECONDS)
        return is_brisk

    def shifted(self, values: Matrix, offset: int) -> Matrix:
        """For each message, the value `offset` messages later, or 0 past the stretch's end."""
        return values.take(self.places + offset, axis=-1, mode="clip") * self.has(offset)

    def total(self, values: Matrix, first: int, last: int) -> Matrix:
        """For each message, the sum from `first` to `last` messages later."""
        sums = np.zeros((*values.shape[:-1], len(self.rows) + 1), dtype=np.float64)
        np.cumsum(values, axis=-1, out=sums[..., 1:])
        low = np.minimum(np.maximum(self.places + first, self.starts), self.ends)
        high = np.maximum(np.minimum(self.places + last + 1, self.ends), low)
        return (sums.take(high, axis=-1) - sums.take(low, axis=-1)).astype(np.float32)
