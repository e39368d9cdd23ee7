"""Fit the logistic regressions that `memory.phrase_weights` reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memory.phrase_weights import SHORT_TEXT_DAMPING

STEPS = 150


class Case(NamedTuple):
    grams: set[str]
    answer: float
    weight: float = 1


def save_fitted(path: Path, tasks: Sequence[Sequence[Case]], vocabulary: list[str], penalty: float) -> None:
    weights = np.stack([_fit(cases, vocabulary, penalty) for cases in tasks], axis=1)
    np.savez_compressed(path, phrases=vocabulary, weights=weights.astype(np.float16))


def _fit(cases: Sequence[Case], vocabulary: list[str], penalty: float) -> np.ndarray:
    """AdaGrad on the whole set."""
    column_of = {gram: column for column, gram in enumerate(vocabulary)}
    known = [[column_of[gram] for gram in case.grams if gram in column_of] for case in cases]
    counts, columns = np.array([len(one) for one in known]), np.concatenate(known)
    answers, shares = np.array([(case.answer, case.weight) for case in cases]).T
    rows, scale = np.repeat(np.arange(len(known)), counts), (counts + SHORT_TEXT_DAMPING) ** -0.5
    weights, squares = np.zeros((2, len(vocabulary)))
    for _ in range(STEPS):
        errors = (1 / (1 + np.exp(-np.bincount(rows, weights[columns]) * scale)) - answers) * scale * shares
        gradient = np.bincount(columns, errors[rows], len(weights)) + penalty * weights
        squares += gradient**2
        weights -= gradient / np.sqrt(squares + 1e-9)
    return weights
