"""The small networks that weigh features into scores. `training/ranking` fits them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from memory.index.resident import Scores
from memory.recall.matching import Matrix

WEIGHTS = Path(__file__).parent / "weights"

Features = Mapping[str, ArrayLike]  # by name, a value for each candidate or one for all


class Ranker:
    """One hidden layer, beside a linear term."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._names: list[str] = stored["names"].tolist()
            self._inner, self._bias = stored["inner"], stored["bias"]
            self._outer, self._direct, self._offset = stored["outer"], stored["direct"], stored["offset"]

    def score(self, features: Features, count: int) -> Scores:
        inputs = as_matrix({name: features[name] for name in self._names}, count)
        # einsum stays off BLAS, whose threads spin and starve the embedder's on a small machine.
        hidden = np.maximum(np.einsum("fh,fn->hn", self._inner, inputs) + self._bias[:, None], 0)
        return np.asarray(self._outer @ hidden + self._direct @ inputs + self._offset)


@cache
def network(name: str) -> Ranker:
    return Ranker(WEIGHTS / f"{name}.npz")


def as_matrix(features: Features, count: int) -> Matrix:
    """A row for each feature."""
    matrix = np.empty((len(features), count), dtype=np.float32)
    for row, values in enumerate(features.values()):
        matrix[row] = values
    return matrix
