"""Turn the odds on each pair of claims into judgements."""

from collections.abc import Sequence

import numpy as np

from memory.consolidation.interface import Judgement
from memory.consolidation.local.calibration import Calibration
from memory.consolidation.local.network import softmax
from memory.consolidation.local.pairs import Pair
from memory.consolidation.local.passages import Bearing, Floats
from memory.facts.vocabulary import Kind, Relation

LIKELY = 0.5


def judge(pairs: Sequence[Pair], features: Floats, calibration: Calibration) -> list[Judgement]:
    odds = softmax(features @ np.array(calibration.bearing_weights, np.float32).T)
    judgements = []
    for pair, chances in zip(pairs, odds, strict=True):
        bearing = Bearing(int(chances.argmax()))
        confidence = float(chances[bearing])
        if confidence >= LIKELY and (relation := _relation(pair, bearing, confidence, calibration)):
            judgements.append(Judgement(pair.candidate.id, pair.related.id, relation, confidence))
    return sorted(judgements, key=lambda judgement: -judgement.confidence)


def _relation(pair: Pair, bearing: Bearing, confidence: float, calibration: Calibration) -> Relation | None:
    older, _ = pair.in_time_order
    if older.is_tentative:
        return None
    match bearing:
        case Bearing.REPLACES:
            return (
                Relation.REPLACES if confidence >= calibration.clear_replacement else Relation.CONFLICTS_WITH
            )
        case Bearing.REPEATS:
            return Relation.SAME_AS
        case Bearing.FULFILS if older.kind is Kind.COMMITMENT:
            return Relation.FULFILS
    return None
