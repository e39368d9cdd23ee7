"""Turn the odds on each pair of claims into judgements."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from memory.consolidation.interface import Claim, Judgement
from memory.consolidation.local.calibration import Calibration
from memory.consolidation.local.pairs import Pair
from memory.consolidation.local.passages import Bearing, Floats
from memory.facts.vocabulary import Kind, Relation
from memory.odds import softmax

LIKELY = 0.5
WORTH_DISPUTING = 0.65  # a false dispute puts a warning on two good facts
SURE = 0.9
SAME_WORDS = 0.35
# Within one discussion everything shares a subject, so a restatement must be surer than usual.
SOON, SURELY_THE_SAME = timedelta(hours=12), 0.85


def judge(pairs: Sequence[Pair], features: Floats, calibration: Calibration) -> list[Judgement]:
    odds = softmax(features @ np.array(calibration.bearing_weights, np.float32).T)
    judgements = []
    standing = contenders(pairs, odds[:, Bearing.REPLACES])
    for pair, chances, contends in zip(pairs, odds, standing, strict=True):
        bearing = Bearing(int(chances.argmax()))
        if bearing is Bearing.REPLACES and not (contends and chances[bearing] >= WORTH_DISPUTING):
            continue
        confidence = float(chances[bearing])
        if confidence >= LIKELY and (relation := _relation(pair, bearing, confidence, calibration)):
            judgements.append(Judgement(pair.candidate.id, pair.related.id, relation, confidence))
    return sorted(judgements, key=lambda judgement: -judgement.confidence)


def contenders(pairs: Sequence[Pair], chances: Floats) -> list[bool]:
    """A claim usually replaces one thing, so a runner-up must be nearly certain."""
    best: dict[Claim, float] = {}
    newer = [pair.in_time_order[1] for pair in pairs]
    for claim, chance in zip(newer, chances.tolist(), strict=True):
        best[claim] = max(best.get(claim, 0), chance)
    return [chance >= min(best[claim], SURE) for claim, chance in zip(newer, chances.tolist(), strict=True)]


def _relation(pair: Pair, bearing: Bearing, confidence: float, calibration: Calibration) -> Relation | None:
    older, newer = pair.in_time_order
    if older.is_tentative:
        return None
    is_soon = newer.said_at - older.said_at < SOON and not newer.is_tentative
    match bearing:
        # One recording's turns all sound alike to the network, and it cannot tell which overturns which.
        case Bearing.REPLACES if pair.candidate.is_spoken and is_soon:
            return None
        # Nor can it tell two calls' rulings apart, unless they use the same words.
        case Bearing.REPLACES if older.is_spoken and newer.is_spoken and pair.shared_words < SAME_WORDS:
            return None
        # Each meeting keeps its own decisions, which its recap lists.
        case Bearing.REPEATS if pair.candidate.is_spoken and older.channel_id != newer.channel_id:
            return None
        case Bearing.REPLACES:
            return (
                Relation.REPLACES if confidence >= calibration.clear_replacement else Relation.CONFLICTS_WITH
            )
        case Bearing.REPEATS if confidence >= SURELY_THE_SAME or not is_soon:
            return Relation.SAME_AS
        case Bearing.FULFILS if older.kind is Kind.COMMITMENT:
            return Relation.FULFILS
    return None
