"""A second opinion on a spoken sentence, from its form of words and its place in the talk.

The network goes by meaning, so a presenter's "we drop the field" can sound to it like the chair's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from memory.consolidation.local.clauses import width
from memory.consolidation.local.lines import Line
from memory.consolidation.local.passages import Act, Floats
from memory.consolidation.local.reading import Reading
from memory.odds import sigmoid
from memory.phrase_weights import grams_of, log_odds

FORMS_FILE = "spoken_forms.npz"
SHARE = 0.7  # of the log odds, against the network's
SUREST = 0.999

_NAMES = re.compile(r"(?<=[a-z,] )[A-Z](?![ '])|\d+")


def with_spoken_forms(readings: Sequence[Reading], chair_id: int | None, weights: Path) -> list[Reading]:
    weighed = []
    for reading, grams in zip(readings, spoken_grams([r.line for r in readings], chair_id), strict=True):
        own = np.array(log_odds(weights / FORMS_FILE, grams), np.float32)
        both = _blend(np.append(reading.notes, reading.acts[Act.STATES]), own)
        acts = reading.acts.copy()
        acts[Act.STATES] = both[-1]
        weighed.append(replace(reading, acts=acts, notes=both[:-1]))
    return weighed


def spoken_grams(lines: Sequence[Line], chair_id: int | None) -> Iterator[set[str]]:
    for speaker_id, run in groupby(lines, lambda line: line.message.author.id):
        said = [line.text for line in run]
        role = "chair" if speaker_id == chair_id else "other"
        for place, text in enumerate(said):
            counts = {
                "width": width(text) ** 2,
                "names": len(_NAMES.findall(text)),
                f"{role} before": place,
                f"{role} after": len(said) - 1 - place,
            }
            yield grams_of(text) | {f"<{name} {count.bit_length()}>" for name, count in counts.items()}


def _blend(chances: Floats, odds: Floats) -> Floats:
    bounded = chances.clip(1 - SUREST, SUREST)
    return sigmoid((1 - SHARE) * np.log(bounded / (1 - bounded)) + SHARE * odds)
