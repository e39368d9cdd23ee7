"""How the possible answers bear on each other.

A later word on the very same subject outdates an earlier one, even where no link says so.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.index.embedder import unit
from memory.index.resident import Mask, Scores
from memory.index.word_vectors import word_vectors
from memory.odds import softmax
from memory.recall.matching import Matrix
from memory.recall.message_features import Named
from memory.recall.options import Option
from memory.recall.search import Search

LATER_SECONDS = 3 * 3600  # sooner than this, it is the same discussion


@dataclass(frozen=True, slots=True)
class Rivals:
    search: Search
    options: list[Option]
    baseline: float
    promise: Scores  # a rough score for each option
    settles: Scores  # the chance that its words settle something
    changes: Scores  # and that they change something

    @property
    def times(self) -> NDArray[np.float64]:
        return np.array([option.stating.said_at.timestamp() for option in self.options])

    @property
    def is_later(self) -> Mask:
        """Whether each row's option was said on a later occasion than each column's."""
        return self.times[:, None] - self.times > LATER_SECONDS

    def features(self) -> Named:
        times, is_later = self.times, self.is_later
        channels = np.array([option.stating.channel_id for option in self.options])
        is_fact = np.array([option.fact is not None for option in self.options])
        is_here = channels[:, None] == channels
        share = softmax(self.promise)
        threat = np.exp((self.promise - self.promise.max()) / 4) * np.where(is_fact, 1, self.settles)
        alike = np.maximum((self._cosines() - self.baseline) / (1 - self.baseline), 0)
        shared, akin = self._shared_words()
        for name, pairs in {"alike": alike, "shared": shared, "akin": akin, "both": alike * shared}.items():
            yield f"follows_{name}", (pairs * is_later) @ share
            yield f"followed_{name}", (pairs * is_later.T * threat).max(axis=1)
        near = (alike + shared + akin) / 3
        yield "follows_here", (near * is_later * is_here) @ share
        yield "follows_changing", self.changes * ((near * is_later) @ share)
        yield "changed_later", (near * is_later.T * self.changes * threat).max(axis=1)
        yield "later_share", is_later.T @ share
        yield "earlier_share", is_later @ share
        is_beside = ~is_later & ~is_later.T & is_here & ~np.eye(len(times), dtype=bool)
        yield "beside_fact", is_beside @ (share * is_fact)
        yield "beside_quotation", is_beside @ (share * ~is_fact)
        disputes = self._disputes()
        yield "disputes_earlier", (disputes * (times[:, None] > times)) @ share
        yield "disputed_later", (disputes * (times[:, None] < times) * near).max(axis=1)

    def _cosines(self) -> Matrix:
        vectors = np.zeros((len(self.options), len(self.search.probe.subject)), dtype=np.int8)
        for number, option in enumerate(self.options):
            index = (self.search.facts if option.fact else self.search.messages).index
            row = index.rows_of([(option.fact or option.stating).id])
            if index.is_embedded(row)[0]:
                vectors[number] = index.vectors[row[0]]
        return _cosines_of(unit(vectors))

    def _shared_words(self) -> tuple[Matrix, Matrix]:
        """The cosine of their words, and of their words' vectors. Words that few options have count most."""
        index, words = self.search.messages.index, word_vectors()
        rows = [index.rows_of([message.id for message in option.messages[:4]]) for option in self.options]
        terms = [index.terms_in(own[own >= 0])[:60] for own in rows]
        distinct, columns = np.unique(np.concatenate(terms), return_inverse=True)
        has = np.zeros((len(terms), len(distinct)), dtype=np.float32)
        has[np.repeat(np.arange(len(terms)), [len(own) for own in terms]), columns] = 1
        places = words.places_of(distinct)
        has *= np.log1p(len(terms) / has.sum(axis=0)) * words.salience[places]
        meanings = np.einsum("ot,td->od", has, words.vectors[places].astype(np.float32))
        return np.sqrt(_cosines_of(has)), np.maximum(_cosines_of(meanings), 0)

    def _disputes(self) -> Matrix:
        ids = [option.fact.id if option.fact else 0 for option in self.options]
        rivals = [option.fact.standing.disputes if option.fact else () for option in self.options]
        return np.array([[id_ in own for id_ in ids] for own in rivals], dtype=np.float32)


def _cosines_of(vectors: Matrix) -> Matrix:
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return np.asarray(np.einsum("ad,bd->ab", units, units))
