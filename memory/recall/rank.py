"""Rank, for messages: a shortlist by words and meaning, widened to the talk around it, then weighed."""

from dataclasses import dataclass

import numpy as np

from memory.index.postings import Rows
from memory.index.resident import Scores
from memory.odds import softmax
from memory.recall.matching import Probe
from memory.recall.message_features import MessageFeatures
from memory.recall.network import Features, network
from memory.recall.screen import SearchScope
from memory.recall.stretches import Stretches

SEEDS = 48
SPOKEN_REACH, SPOKEN_SHARE = 6, 0.7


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
        scores = network("messages").score(self.features, len(self.rows))
        return spread_over_speech(softmax(scores), np.asarray(self.features["is_in_meeting"]))


def spread_over_speech(chances: Scores, is_spoken: Scores) -> Scores:
    """A point made aloud runs over many turns, so each lends some of its chance to those around it."""
    reach = np.bartlett(2 * SPOKEN_REACH + 3).astype(np.float32)
    lent = SPOKEN_SHARE * is_spoken * chances
    received = np.convolve(lent, reach / reach.sum())[SPOKEN_REACH + 1 : -SPOKEN_REACH - 1]
    return np.asarray(chances - lent + is_spoken * received)


def weigh_messages(probe: Probe, scope: SearchScope) -> Weighed:
    """The scope must not be empty."""
    stretches = Stretches(scope, probe.shortlist(scope, SEEDS, of_messages=True))
    features = MessageFeatures(probe, scope.index, stretches)
    return Weighed(stretches, features.all(), features.baseline)
