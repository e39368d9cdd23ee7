"""Choose the pairs of claims worth a close look, and describe each for the final verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.consolidation.interface import Claim, Comparison
from memory.consolidation.local.clauses import content_words, figures, is_chinese
from memory.consolidation.local.lines import Tag
from memory.consolidation.local.network import Network
from memory.consolidation.local.passages import Flag, Floats, Tokens, claim_tokens
from memory.facts.vocabulary import Kind
from memory.odds import softmax

MIN_NEARNESS = 0.35
NEAR_BEST = 0.1
MAX_PAIRS = 3
SHARED_WORDS_WEIGHT = 0.5
REMEMBERED_CLAIMS = 20_000


@dataclass(frozen=True, slots=True)
class _Gist:
    vector: Floats
    changes_something: float  # a logit
    words: frozenset[int]  # hashed, so that erased words do not linger in memory


@dataclass(frozen=True, slots=True)
class Pair:
    candidate: Claim
    related: Claim
    cosine: float
    shared_words: float
    lead: float  # in nearness, over the candidate's next nearest claim; negative if another is nearer
    changes_something: float

    @property
    def in_time_order(self) -> tuple[Claim, Claim]:
        if self.related.said_at <= self.candidate.said_at:
            return self.related, self.candidate
        return self.candidate, self.related


class PairReader:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._gists: dict[int, _Gist] = {}

    def close_pairs(self, comparisons: Sequence[Comparison]) -> list[Pair]:
        gists = self._gists_of(
            {c for each in comparisons if each.related for c in (each.candidate, *each.related)}
        )
        pairs = []
        for comparison in comparisons:
            candidate = comparison.candidate
            # Older and newer claims do not compete: the middle of a chain has one of each.
            older = [claim for claim in comparison.related if claim.said_at <= candidate.said_at]
            newer = [claim for claim in comparison.related if claim.said_at > candidate.said_at]
            pairs += _nearest(candidate, older, gists) + _nearest(candidate, newer, gists)
        return pairs

    def features(self, pairs: Sequence[Pair]) -> Floats:
        ordered = list(dict.fromkeys(pair.in_time_order for pair in pairs))
        outputs = self._network.run(
            [
                [self._tokens(older, Tag.OLDER_CLAIM), self._tokens(newer, Tag.NEWER_CLAIM)]
                for older, newer in ordered
            ]
        )
        bearings = {
            claims: softmax(output.bearings[0, 1]) for claims, output in zip(ordered, outputs, strict=True)
        }
        return np.array([_features(pair, bearings[pair.in_time_order]) for pair in pairs], np.float32)

    def _tokens(self, claim: Claim, tag: Tag) -> Tokens:
        return claim_tokens(_words_of(claim), tag, self._network.tokenize)

    def _gists_of(self, claims: set[Claim]) -> dict[Claim, _Gist]:
        if len(self._gists) > REMEMBERED_CLAIMS:
            self._gists = {}
        known = self._gists
        missing = [claim for claim in claims if hash(_words_of(claim)) not in known]
        outputs = self._network.run([[self._tokens(claim, Tag.CLAIM)] for claim in missing])
        for claim, output in zip(missing, outputs, strict=True):
            words = frozenset(map(hash, content_words(" ".join(_words_of(claim)))))
            changes = float(output.flags[0, Flag.CHANGES_SOMETHING])
            known[hash(_words_of(claim))] = _Gist(output.vectors[0], changes, words)
        return {claim: known[hash(_words_of(claim))] for claim in claims}


def _words_of(claim: Claim) -> tuple[str, ...]:
    return claim.quotes or (claim.statement,)


def _nearest(candidate: Claim, related: list[Claim], gists: dict[Claim, _Gist]) -> list[Pair]:
    cosines = {claim: float(gists[claim].vector @ gists[candidate].vector) for claim in related}
    shared = {claim: _shared_words(gists[claim], gists[candidate]) for claim in related}
    nearness = {claim: cosines[claim] + SHARED_WORDS_WEIGHT * shared[claim] for claim in related}
    ranked = sorted(related, key=lambda claim: -nearness[claim])[:MAX_PAIRS]
    best, second = ([nearness[claim] for claim in ranked] + [MIN_NEARNESS] * 2)[:2]
    return [
        Pair(
            candidate,
            claim,
            cosines[claim],
            shared[claim],
            nearness[claim] - (second if claim is ranked[0] else best),
            gists[claim if claim.said_at > candidate.said_at else candidate].changes_something,
        )
        for claim in ranked
        if nearness[claim] >= max(MIN_NEARNESS, best - NEAR_BEST)
    ]


def _shared_words(one: _Gist, other: _Gist) -> float:
    return len(one.words & other.words) / math.sqrt((len(one.words) + 1) * (len(other.words) + 1))


def _features(pair: Pair, bearings: Floats) -> list[float]:
    """Scaled to about the same range, since one penalty holds all their weights down."""
    older, newer = pair.in_time_order
    old_figures, new_figures = (figures(_words_of(claim)[0]) for claim in (older, newer))
    return [
        3.0,
        *np.log(bearings + 1e-3).tolist(),
        4 * pair.cosine,
        4 * min(pair.lead, 0.3),
        4 * min(pair.shared_words, 0.4),
        math.tanh(pair.changes_something / 3),
        bool(old_figures and new_figures - old_figures),
        bool(new_figures) and new_figures <= old_figures,
        older.channel_id == newer.channel_id,
        older.kind is Kind.COMMITMENT,
        (older.kind is Kind.COMMITMENT) != (newer.kind is Kind.COMMITMENT),
        Kind.INSIGHT in (older.kind, newer.kind),
        older.owner_id == newer.author_id,
        newer.is_tentative,
        is_chinese(newer.statement),
        older.kind is newer.kind,
        newer.kind is Kind.INSIGHT,
        min(len(newer.quotes), 3) / 2,
        older.author_id == newer.author_id,
    ]
