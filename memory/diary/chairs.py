"""Who runs a meeting."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby


def chair_of(speaker_ids: Iterable[int]) -> int | None:
    """Given each turn's speaker, in order. A presenter may say more, but the chair keeps taking the floor."""
    floors = Counter(speaker_id for speaker_id, _ in groupby(speaker_ids))
    return max(floors, key=floors.__getitem__, default=None)
