"""Choose the pairs of claims worth a close look, and describe each for the final verdict."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.consolidation.interface import Claim, Comparison
from memory.consolidation.local.clauses import content_words
from memory.consolidation.local.lines import Tag
from memory.consolidation.local.network import Network, softmax
from memory.consolidation.local.passages import Floats, claim_tokens
from memory.facts.vocabulary import Kind

MIN_COSINE = 0.3
NEAR_BEST = 0.15
MAX_PAIRS = 3
REMEMBERED_CLAIMS = 20_000


@dataclass(frozen=True, slots=True)
class Pair:
    candidate: Claim
    related: Claim
    cosine: float
    lead: float  # over the candidate's next nearest claim; negative if another is nearer

    @property
    def in_time_order(self) -> tuple[Claim, Claim]:
        if self.related.said_at <= self.candidate.said_at:
            return self.related, self.candidate
        return self.candidate, self.related


def words_of(claim: Claim) -> tuple[str, ...]:
    return claim.quotes or (claim.statement,)


class PairReader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._vectors: dict[int, Floats] = {}  # by a hash, so that erased words do not linger here

    def close_pairs(self, comparisons: Sequence[Comparison]) -> list[Pair]:
        vectors = self._vectors_of(
            [c for each in comparisons if each.related for c in (each.candidate, *each.related)]
        )
        pairs = []
        for comparison in comparisons:
            candidate = comparison.candidate
            cosines = {c: float(vectors[c] @ vectors[candidate]) for c in comparison.related}
            # Older and newer claims do not compete: the middle of a chain has one of each.
            for is_older in (True, False):
                side = [claim for claim in cosines if (claim.said_at <= candidate.said_at) == is_older]
                side.sort(key=lambda claim: -cosines[claim])
                best, second = ([cosines[claim] for claim in side] + [MIN_COSINE / 2] * 2)[:2]
                for claim in side[:MAX_PAIRS]:
                    if cosines[claim] >= max(MIN_COSINE, best - NEAR_BEST):
                        rival = second if claim is side[0] else best
                        pairs.append(Pair(candidate, claim, cosines[claim], cosines[claim] - rival))
        return pairs

    def features(self, pairs: Sequence[Pair]) -> Floats:
        ordered = list(dict.fromkeys(pair.in_time_order for pair in pairs))
        tokenize = self._network.tokenize
        outputs = self._network.run(
            [
                [
                    claim_tokens(words_of(older), Tag.OLDER_CLAIM, tokenize),
                    claim_tokens(words_of(newer), Tag.NEWER_CLAIM, tokenize),
                ]
                for older, newer in ordered
            ]
        )
        bearings = {
            claims: softmax(output.bearings[0, 1]) for claims, output in zip(ordered, outputs, strict=True)
        }
        return np.array([_features(pair, bearings[pair.in_time_order]) for pair in pairs], np.float32)

    def _vectors_of(self, claims: Sequence[Claim]) -> dict[Claim, Floats]:
        if len(self._vectors) > REMEMBERED_CLAIMS:
            self._vectors = {}
        known = self._vectors
        missing = list({words_of(claim) for claim in claims if hash(words_of(claim)) not in known})
        outputs = self._network.run(
            [[claim_tokens(words, Tag.CLAIM, self._network.tokenize)] for words in missing]
        )
        known |= {hash(words): output.vectors[0] for words, output in zip(missing, outputs, strict=True)}
        return {claim: known[hash(words_of(claim))] for claim in claims}


def _features(pair: Pair, bearings: Floats) -> list[float]:
    older, newer = pair.in_time_order
    old_words, new_words = (content_words(" ".join(words_of(claim))) for claim in (older, newer))
    old_figures, new_figures = (set(re.findall(r"\d+", words_of(claim)[0])) for claim in (older, newer))
    return [
        1.0,
        *np.log(bearings + 1e-3).tolist(),
        4 * pair.cosine,
        4 * pair.lead,
        4 * len(old_words & new_words) / math.sqrt((len(old_words) + 1) * (len(new_words) + 1)),
        bool(old_figures and new_figures - old_figures),
        bool(new_figures) and new_figures <= old_figures,
        older.channel_id == newer.channel_id,
        (newer.said_at - older.said_at).days < 1,
        older.kind is Kind.COMMITMENT,
        (older.kind is Kind.COMMITMENT) != (newer.kind is Kind.COMMITMENT),
        Kind.INSIGHT in (older.kind, newer.kind),
        older.owner_id == newer.author_id,
        newer.is_tentative,
    ]
