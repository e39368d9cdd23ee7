"""Cuts a meeting where its chair opens an item, and where its vocabulary changes."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from memory.briefs.phrases import subjects_of
from memory.diary.reads import Message

SHORTEST_STRETCH_CHARS = 500
LEAST_GAIN = 0.02
MIN_TURNS = 8
MAX_SUBJECTS = 1000


def into_stretches(turns: Sequence[Message], openings: Collection[int], most: int) -> list[range]:
    if not turns:
        return []
    # A longer meeting has more topics, and also longer ones.
    wanted = min(most, math.isqrt(sum(len(turn.text) for turn in turns) // SHORTEST_STRETCH_CHARS))
    totals = _running_totals(turns)
    cuts = [*_spaced(turns, openings), len(turns)]
    if openings:  # the chair's own cuts are better, so only long items are cut further
        wanted = wanted * 2 // 3
    best: dict[tuple[int, int], tuple[float, int]] = {}
    while len(cuts) <= wanted:
        best = {span: best.get(span) or _best_cut(totals, *span) for span in pairwise(cuts)}
        gain, cut = max(best.values())
        if gain <= LEAST_GAIN * np.linalg.norm(totals[-1]):
            break
        cuts = sorted([*cuts, cut])
    return [range(start, end) for start, end in pairwise(cuts)]


def _spaced(turns: Sequence[Message], openings: Collection[int]) -> list[int]:
    """A chair often opens a part of the agenda, and in the next breath its first item."""
    chars = [0, *accumulate(len(turn.text) for turn in turns)]
    cuts = [0]
    for place in sorted(openings):
        if min(chars[place] - chars[cuts[-1]], chars[-1] - chars[place]) >= SHORTEST_STRETCH_CHARS:
            cuts.append(place)
    return cuts


def _running_totals(turns: Sequence[Message]) -> NDArray[np.float32]:
    """Row n sums the first n turns' subjects, the rarer ones weighing more."""
    subjects = [subjects_of(turn.text) for turn in turns]
    counts = Counter(stem for stems in subjects for stem in sorted(stems))
    columns = {stem: n for n, (stem, count) in enumerate(counts.most_common(MAX_SUBJECTS)) if count > 1}
    matrix = np.zeros((len(turns) + 1, len(columns)), dtype=np.float32)
    for row, stems in enumerate(subjects, 1):
        for stem in stems & columns.keys():
            matrix[row, columns[stem]] = np.log(len(turns) / counts[stem])
    return matrix.cumsum(axis=0)


def _best_cut(totals: NDArray[np.float32], start: int, end: int) -> tuple[float, int]:
    """Two parts are longer together than their sum only as far as they point different ways."""
    inner = totals[start + MIN_TURNS : max(end - MIN_TURNS + 1, 0)]
    if not len(inner):
        return 0, start
    parts = np.linalg.norm(inner - totals[start], axis=1) + np.linalg.norm(totals[end] - inner, axis=1)
    return float(parts.max() - np.linalg.norm(totals[end] - totals[start])), start + MIN_TURNS + int(
        parts.argmax()
    )
