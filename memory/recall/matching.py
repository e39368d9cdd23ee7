"""How well messages or facts match a question, word by word and as a whole."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.index.bm25 import best
from memory.index.embedder import Vectors
from memory.index.postings import Rows
from memory.index.resident import Mask, ResidentIndex, Scores
from memory.index.terms import Terms, terms_of
from memory.index.word_vectors import word_vectors
from memory.periods import Period
from memory.recall.recode import Recoded
from memory.recall.screen import SearchScope
from memory.recall.search_terms import SearchTerm

Matrix = NDArray[np.float32]

UNRELATED_WORDS = 0.15  # the likeness below which two words have nothing in common
SHORTLIST = 200
WORDS_WEIGHT = 0.5
DAY_SECONDS = 86_400


@dataclass(frozen=True, slots=True)
class Matches:
    """For some rows. The matrices have a row for each search term and a column for each of those rows."""

    exact: Matrix
    soft: Matrix  # the likeness of the nearest word, 1 for the term itself
    whole: Scores  # the cosine with the question
    subject: Scores  # the cosine with its subject alone
    gist: Scores  # the mean likeness of its words to the search terms, scaled by its length
    phrase: Scores  # the share of neighbouring search terms that are neighbours here too
    focus: Scores  # the share of the row's own words that match
    substance: Scores  # the sum of its words' salience
    names: Scores  # whether it has a name from the question


class Probe:
    """A question, ready to be held against rows of either index."""

    def __init__(self, recoded: Recoded, terms: list[SearchTerm], vectors: Vectors) -> None:
        self.recoded = recoded
        self.terms = terms
        self.whole, self.subject = vectors
        self.weights = shares([term.weight for term in terms])
        self.rarities = shares([term.match.rarity for term in terms])

    def shortlist(self, scope: SearchScope, count: int, *, of_messages: bool) -> Rows:
        """The rows worth a closer look, best first."""
        by_words = np.zeros(scope.index.size, dtype=np.float32)
        for term, weight in zip(self.terms, self.weights, strict=True):
            own = term.match if of_messages else scope.bm25.match(term.spellings[0])
            for match in (own, *map(scope.bm25.match, term.spellings[1:])):
                by_words[match.rows] += weight * match.weights
        worded = np.flatnonzero(by_words > 0)
        rows = np.union1d(worded[best(by_words[worded], SHORTLIST)], scope.nearest(self.subject, SHORTLIST))
        scores = scope.index.cosines(self.subject, rows) + WORDS_WEIGHT * by_words[rows]
        if not of_messages:  # a message's near words are weighed later, with its neighbours'
            words = Words(scope.index, rows)
            scores += self.weights @ words.highest(self._likeness(words)[1])
        scores += 0.1 * self.spoken_by(scope.index.authors[rows])
        scores += 0.2 * closeness(scope.index.times[rows], self.recoded.period, days=7)
        return rows[best(scores, count)]

    def spoken_by(self, people: NDArray[np.int32]) -> Scores:
        sureness = np.zeros(len(people), dtype=np.float32)
        for person_id, share in self.recoded.speakers.items():
            sureness[people == person_id] = share
        return sureness

    def match(self, words: "Words") -> Matches:
        index, rows = words.index, words.rows
        is_same, likeness = self._likeness(words)
        soft = words.highest(likeness)
        pairs = np.zeros(len(words.terms), dtype=np.float32)
        pairs[1:] = (is_same[:-1, :-1] & is_same[1:, 1:]).any(axis=0)
        salience = word_vectors().salience[words.places]
        substance = words.total(salience)
        # A message that waits for its vector is judged by its words.
        guess = 0.1 + 0.5 * (self.weights @ soft**2)
        whole, subject = (
            np.where(index.is_embedded(rows), index.cosines(vector, rows), guess)
            for vector in (self.whole, self.subject)
        )
        return Matches(
            exact=(soft >= 1).astype(np.float32),
            soft=soft,
            whole=whole,
            subject=subject,
            gist=words.total((self.weights @ likeness) * salience) / np.sqrt(substance + 0.5),
            phrase=np.minimum(words.total(pairs) / max(len(self.terms) - 1, 1), 1),
            focus=words.total(likeness.max(axis=0, initial=0) * salience) / (substance + 0.5),
            substance=substance,
            names=words.any_of(terms_of(self.recoded.names)),
        )

    def _likeness(self, words: "Words") -> tuple[Mask, Matrix]:
        """Of each search term to each of these words: whether they are the same, and how alike."""
        own = np.array([term.spellings[0] for term in self.terms], dtype=np.uint32)
        is_same = own[:, None] == words.terms
        for place, term in enumerate(self.terms):
            if term.spellings[1:]:
                is_same[place] = np.isin(words.terms, term.spellings)
        return is_same, np.maximum(words.likeness(own), is_same)


class Words:
    """The terms of some rows, end to end."""

    def __init__(self, index: ResidentIndex, rows: Rows) -> None:
        self.index, self.rows = index, rows
        self.terms = index.terms_in(rows)
        self.places = word_vectors().places_of(self.terms)
        lengths = index.lengths[rows].astype(np.intp)
        self._has_words = lengths > 0
        self._starts = (np.cumsum(lengths) - lengths)[self._has_words]

    def likeness(self, terms: Terms) -> Matrix:
        """A row for each of `terms`, from 0 to just under 1."""
        vectors = word_vectors()
        is_used = np.zeros(len(vectors.terms), dtype=np.bool_)
        is_used[self.places] = True
        cosines = vectors.likeness(vectors.places_of(terms), np.flatnonzero(is_used))
        scaled = np.clip((cosines - UNRELATED_WORDS) / (1 - UNRELATED_WORDS), 0, 0.99)
        return scaled.take((np.cumsum(is_used) - 1)[self.places], axis=1)

    def highest(self, values: Matrix) -> Matrix:
        return self._by_row(np.maximum, values)

    def total(self, values: Matrix) -> Matrix:
        return self._by_row(np.add, values)

    def any_of(self, terms: Terms) -> Scores:
        return self.highest(np.isin(self.terms, terms).astype(np.float32))

    def _by_row(self, operation: np.ufunc, values: Matrix) -> Matrix:
        reduced = np.zeros((*values.shape[:-1], len(self._has_words)), dtype=np.float32)
        if len(self._starts):
            reduced[..., self._has_words] = operation.reduceat(values, self._starts, axis=-1)
        return reduced


def shares(weights: list[float] | Scores) -> Scores:
    array = np.asarray(weights, dtype=np.float32)
    return array / max(float(array.sum()), 1e-6)


def closeness(times: NDArray[np.float64], period: Period | None, days: float) -> Scores:
    """1 within the period. It fades more slowly afterwards, since people tell of what is past."""
    if period is None:
        return np.zeros(len(times), dtype=np.float32)
    early, late = period.start.timestamp() - times, times - period.end.timestamp()
    away = np.maximum(np.maximum(3 * early, late), 0) / (days * DAY_SECONDS)
    return (1 / (1 + away**2)).astype(np.float32)
