"""Cuts a meeting where someone opens a topic, and where its vocabulary changes."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from memory.briefs.phrases import subjects_of
from memory.consolidation.local.clauses import width
from memory.consolidation.local.passages import Floats

OPENS, SURELY_OPENS = 0.07, 0.22
SAME_WORDS_DOUBT = 4
SHORTEST_ITEM_CHARS, SHORTEST_STRETCH_CHARS = 200, 500
SHORTEST_UNSURE_SHARE = 0.03  # of the meeting
LEAST_GAIN = 0.02
OPENING_PULL = 6  # how much a faint opening draws a cut by vocabulary to itself
MIN_SENTENCES = 12
MAX_SUBJECTS = 1000


def into_stretches(sentences: Sequence[str], openings: Floats, most: int) -> list[range]:
    """`openings` is each sentence's chance of opening a topic."""
    if not sentences:
        return []
    # A longer meeting has more topics, and also longer ones.
    wanted = min(most, math.isqrt(sum(map(width, sentences)) // SHORTEST_STRETCH_CHARS))
    totals = _running_totals(sentences)
    openings = openings * np.exp(-SAME_WORDS_DOUBT * _likeness_across(totals))
    cuts = [*_announced(sentences, openings, most), len(sentences)]
    if len(cuts) > 2:  # the speakers' own cuts are better, so only long items are cut further
        wanted = wanted * 5 // 6
    best: dict[tuple[int, int], tuple[float, int]] = {}
    while len(cuts) <= wanted:
        best = {span: best.get(span) or _best_cut(totals, openings, *span) for span in pairwise(cuts)}
        gain, cut = max(best.values())
        if gain <= LEAST_GAIN * np.linalg.norm(totals[-1]):
            break
        cuts = sorted([*cuts, cut])
    return [range(start, end) for start, end in pairwise(cuts)]


def _announced(sentences: Sequence[str], openings: Floats, most: int) -> list[int]:
    """A chair often opens a part of the agenda, and in the next breath its first item."""
    chars, cuts = [0, *accumulate(map(width, sentences))], list[int]()
    for place in np.argsort(-openings, kind="stable")[: np.count_nonzero(openings >= OPENS)].tolist():
        nearest = min(abs(chars[place] - chars[cut]) for cut in (*cuts, -1))
        share = 0 if openings[place] >= SURELY_OPENS else SHORTEST_UNSURE_SHARE
        if len(cuts) < most and nearest >= max(SHORTEST_ITEM_CHARS, share * chars[-1]):
            cuts.append(place)
    return sorted({0, *cuts})


def _running_totals(sentences: Sequence[str]) -> Floats:
    """Row n sums the first n sentences' subjects, the rarer ones weighing more."""
    subjects = list(map(subjects_of, sentences))
    counts = Counter(stem for stems in subjects for stem in sorted(stems))
    columns = {stem: n for n, (stem, count) in enumerate(counts.most_common(MAX_SUBJECTS)) if count > 1}
    matrix = np.zeros((len(sentences) + 1, len(columns)), dtype=np.float32)
    for row, stems in enumerate(subjects, 1):
        for stem in stems & columns.keys():
            matrix[row, columns[stem]] = np.log(len(sentences) / counts[stem])
    return matrix.cumsum(axis=0)


def _likeness_across(totals: Floats) -> Floats:
    """For each sentence, the cosine between the words just before it and those from it on."""
    places = np.arange(len(totals) - 1)
    before = totals[places] - totals[np.maximum(places - MIN_SENTENCES, 0)]
    after = totals[np.minimum(places + MIN_SENTENCES, len(places))] - totals[places]
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return np.asarray((before * after).sum(axis=1) / np.maximum(lengths, 1e-6))


def _best_cut(totals: Floats, openings: Floats, start: int, end: int) -> tuple[float, int]:
    """Two parts are longer together than their sum only as far as they point different ways."""
    places = np.arange(start + MIN_SENTENCES, end - MIN_SENTENCES + 1)
    if not len(places):
        return 0, start
    inner = totals[places]
    parts = np.linalg.norm(inner - totals[start], axis=1) + np.linalg.norm(totals[end] - inner, axis=1)
    gains = parts - np.linalg.norm(totals[end] - totals[start])
    best = (gains * (1 + OPENING_PULL * openings[places])).argmax()
    return float(gains[best]), int(places[best])
