"""BM25 over the rows that a mask admits. Its statistics come from those rows alone, so hidden channels
cannot move a score."""

from dataclasses import dataclass

import numpy as np

from memory.index.postings import Rows
from memory.index.resident import Mask, ResidentIndex, Scores

SATURATION = 1.2
LENGTH_WEIGHT = 0.6


@dataclass(frozen=True, slots=True)
class TermMatch:
    rarity: float
    rows: Rows  # ascending
    weights: Scores  # 1 for one occurrence in a row of average length

    def at(self, rows: Rows) -> Scores:
        if not len(self.rows):
            return np.zeros(len(rows), dtype=np.float32)
        places = np.minimum(self.rows.searchsorted(rows), len(self.rows) - 1)
        return np.where(self.rows[places] == rows, self.weights[places], np.float32(0))


class Bm25:
    def __init__(self, index: ResidentIndex, mask: Mask) -> None:
        self._index = index
        self._mask = mask
        self.count = int(np.count_nonzero(mask))
        total_length = float(np.dot(index.lengths[: index.size], mask.astype(np.float32)))
        self._average_length = max(total_length / max(self.count, 1), 1.0)

    def match(self, term: int) -> TermMatch:
        occurrences = self._index.postings.rows_with(term)
        occurrences = occurrences[self._mask[occurrences]]
        starts = np.flatnonzero(np.diff(occurrences, prepend=-1))
        rows, counts = occurrences[starts], np.diff(starts, append=len(occurrences))
        length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * self._index.lengths[rows] / self._average_length
        weights = counts * (SATURATION + 1) / (counts + SATURATION * length)
        rarity = float(np.log(1 + (self.count - len(rows) + 0.5) / (len(rows) + 0.5)))
        return TermMatch(rarity, rows, weights.astype(np.float32))

    def scores(self, matches: list[TermMatch]) -> Scores:
        """For every row of the index."""
        scores = np.zeros(self._index.size, dtype=np.float32)
        for match in matches:
            scores[match.rows] += match.rarity * match.weights
        return scores


def best(scores: Scores, count: int) -> Rows:
    """The positions of the highest scores, best first."""
    top = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return top[np.argsort(-scores[top], kind="stable")]
