"""Logistic regressions over a text's words and pairs of words."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from memory.index.terms import CJK

SHORT_TEXT_DAMPING = 4

_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:'\w+)?|[^\w\s]")


def grams_of(text: str) -> set[str]:
    """Words, marks and their pairs, with every number alike. "^" is always there, and is the intercept."""
    tokens = ["^", *_TOKEN.findall(re.sub(r"\d+", "0", text.lower().replace("’", "'"))), "$"]
    return {*tokens, *map(" ".join, pairwise(tokens))}


def log_odds(path: Path, grams: Iterable[str]) -> list[float]:
    """One for each of the regressions in the file."""
    weights = _weights(path)
    known = [weights[gram] for gram in grams if gram in weights]
    return [sum(column) / (len(known) + SHORT_TEXT_DAMPING) ** 0.5 for column in zip(*known, strict=True)]


@cache
def _weights(path: Path) -> dict[str, list[float]]:
    with np.load(path) as stored:
        return dict(zip(stored["phrases"].tolist(), stored["weights"].tolist(), strict=True))
