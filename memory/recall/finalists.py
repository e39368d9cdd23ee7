"""The few options worth a close reading, and what the last network knows of them."""

import numpy as np

from memory.facts.reads import describe_facts
from memory.index.bm25 import best
from memory.index.resident import Scores
from memory.odds import sigmoid, softmax
from memory.recall.answer_features import AnswerFeatures
from memory.recall.message_features import Named
from memory.recall.network import Features, as_matrix, network
from memory.recall.options import Options
from memory.recall.reader import can_read, read_answers, words_of_fact, words_of_option
from memory.recall.rivals import Rivals
from memory.recall.search import Search

FINALISTS = 6
HOPELESS = 4  # log odds behind the best, from which no reading brings an option back
EARLIER_READS = 2  # of what the finalists replaced, which may be all that names their subject
UNREAD = -5.0


class Finalists:
    """There must be at least one option."""

    def __init__(self, search: Search, options: Options, baseline: float) -> None:
        self._search, self._options, self._baseline = search, options, baseline
        features, count = AnswerFeatures(search, options, baseline).all(), len(options.all)
        scores = network("options").score(features, count)
        places = best(scores, FINALISTS)
        places = places[scores[places] >= scores.max() - HOPELESS]
        self.all = [options.all[place] for place in places]
        self._known = dict(zip(features, as_matrix(features, count)[:, places], strict=True))
        self._prior: Scores = scores[places]

    def scores(self) -> Scores:
        """Log odds against nothing having been settled."""
        if not can_read(self._search.probe.recoded.text):
            return self._prior
        return network("answers").score(self.features(), len(self.all))

    def features(self) -> Features:
        own, earlier = self._read()
        return self._known | dict(self._readings(own, earlier))

    def _read(self) -> tuple[Scores, Scores]:
        search, recoded = self._search, self._search.probe.recoded
        replaced = [
            (place, fact_id)
            for back in (slice(1), slice(1, 2))
            for place, option in enumerate(self.all)
            for fact_id in (option.fact.standing.replaces[back] if option.fact else ())
        ][:EARLIER_READS]
        old = describe_facts(search.connection, search.viewer, self._options.chains, [i for _, i in replaced])
        claims = [*map(words_of_option, self.all), *(words_of_fact(old[id_]) for _, id_ in replaced)]
        odds = read_answers(f"{recoded.text} {recoded.background}", claims)
        earlier = np.full(len(self.all), UNREAD, dtype=np.float32)
        np.maximum.at(earlier, [place for place, _ in replaced], odds[len(self.all) :])
        return odds[: len(self.all)], earlier

    def _readings(self, own: Scores, earlier: Scores) -> Named:
        chain = np.maximum(own, earlier)
        both = np.asarray(0.5 * self._prior + 0.75 * chain, dtype=np.float32)
        for name, values in {"prior": self._prior, "read": own, "read_chain": chain, "both": both}.items():
            yield name, values
            yield f"{name}_gap", values - values.max()
            yield f"{name}_chance", sigmoid(values)
        yield "read_earlier", earlier
        yield "both_share", softmax(np.append(both, np.float32(0)))[:-1]
        # Where two options both answer the question, the later one has probably replaced the other.
        settles, changes = (sigmoid(self._known[name]) for name in ("settles", "changes"))
        rivals = Rivals(self._search, self.all, self._baseline, both + both, settles, changes)
        yield from ((f"read_{name}", values) for name, values in rivals.features())
        is_later, answers = rivals.is_later, sigmoid(chain)
        yield "answered_later", (is_later.T * answers).max(axis=1)
        yield "answered_earlier", answers * (is_later * answers).max(axis=1)
        yield "answer_changed_later", (is_later.T * answers * changes).max(axis=1)
        yield "changes_earlier_answer", changes * answers * (is_later * answers).max(axis=1)
