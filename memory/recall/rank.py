"""Rank, for messages: a shortlist by words and meaning, widened to the talk around it, then weighed."""

from dataclasses import dataclass

from memory.index.postings import Rows
from memory.index.resident import Scores
from memory.recall.matching import Probe
from memory.recall.message_features import MessageFeatures
from memory.recall.network import Features, network, softmax
from memory.recall.screen import Scope
from memory.recall.stretches import Stretches

SEEDS = 48


@dataclass(frozen=True, slots=True)
class Weighed:
    stretches: Stretches
    features: Features
    baseline: float  # the cosine of an unrelated message

    @property
    def rows(self) -> Rows:
        return self.stretches.rows

    def chances(self) -> Scores:
        """For each row, its share of the evidence."""
        return softmax(network("messages").score(self.features, len(self.rows)))


def weigh_messages(probe: Probe, scope: Scope) -> Weighed:
    """The scope must not be empty."""
    stretches = Stretches(scope, probe.shortlist(scope, SEEDS, of_messages=True))
    features = MessageFeatures(probe, scope.index, stretches)
    return Weighed(stretches, features.all(), features.baseline)
