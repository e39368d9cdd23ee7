"""What each common stem means, so that "fee" can match "price" without a model call."""

from functools import cache
from pathlib import Path

import numpy as np
import simsimd
from numpy.typing import NDArray

from memory.index.postings import Rows
from memory.index.terms import Terms

WORD_VECTORS = Path(__file__).parent / "word_vectors.npz"
_SLOT_BITS = 22


class WordVectors:
    """English stems and Chinese words. Place 0 stands for every term that is not among them."""

    def __init__(self, terms: Terms, vectors: NDArray[np.int8], salience: NDArray[np.float32]) -> None:
        self.terms = terms
        self.vectors = vectors
        self.salience = salience  # how often a question's word turns up in its answer
        self._inverse_norms = np.maximum(np.asarray(simsimd.dot(vectors, vectors), np.float32), 1) ** -0.5
        # A table by the low bits of the hash is ten times as quick as a search. A clash loses the rarer word.
        self._slots = np.zeros(1 << _SLOT_BITS, dtype=np.uint16)
        self._slots[_slot(terms[::-1])] = np.arange(len(terms))[::-1]

    def places_of(self, terms: Terms) -> Rows:
        places = self._slots[_slot(terms)].astype(np.intp)
        return np.where(self.terms[places] == terms, places, 0)

    def likeness(self, places: Rows, others: Rows) -> NDArray[np.float32]:
        """Cosines, with a row for each of `places`."""
        if not (len(places) and len(others)):
            return np.zeros((len(places), len(others)), dtype=np.float32)
        dots = simsimd.cdist(self.vectors[places], self.vectors[others], metric="dot", out_dtype="float32")
        return np.asarray(np.asarray(dots) * self._inverse_norms[others] * self._inverse_norms[places, None])


@cache
def word_vectors() -> WordVectors:
    with np.load(WORD_VECTORS) as stored:
        return WordVectors(stored["terms"], stored["vectors"], stored["salience"].astype(np.float32))


def _slot(terms: Terms) -> Terms:
    return terms & np.uint32((1 << _SLOT_BITS) - 1)
