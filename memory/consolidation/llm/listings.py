"""Lists claims for Consolidate, each once, and reads its links back as judgements."""

import logging
from collections.abc import Iterator, Sequence

from memory.consolidation.interface import Claim, Comparison, Judgement
from memory.consolidation.llm.candidates import CONFIDENCE
from memory.consolidation.llm.consolidate_prompt import Link
from memory.consolidation.llm.excerpts import one_line
from memory.facts.vocabulary import Kind, Relation

CANDIDATES_PER_REQUEST = 40
SHOWN_STATEMENT_CHARS = 300
SHOWN_QUOTE_CHARS = 100

_RELATIONS = {
    "same": Relation.SAME_AS,
    "replaces": Relation.REPLACES,
    "conflicts": Relation.CONFLICTS_WITH,
    "fulfils": Relation.FULFILS,
    "because_of": Relation.BECAUSE_OF,
    "requires": Relation.REQUIRES,
}
_ONE_WAY = (Relation.BECAUSE_OF, Relation.REQUIRES)

logger = logging.getLogger(__name__)


class Listing:
    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        self._comparisons = comparisons
        self._turns = {one.candidate.id: turn for turn, one in enumerate(comparisons)}
        claims = {claim.id: claim for one in comparisons for claim in (*one.related, one.candidate)}
        in_order = sorted(claims.values(), key=lambda c: (c.said_at, self._turn(c), c.statement))
        self.claims = dict(enumerate(in_order, 1))

    @property
    def text(self) -> str:
        return "\n".join(self._row(number, claim) for number, claim in self.claims.items())

    def halves(self) -> list["Listing"]:
        middle = len(self._comparisons) // 2
        return [Listing(self._comparisons[:middle]), Listing(self._comparisons[middle:])] if middle else []

    def judgements(self, links: Sequence[Link]) -> Iterator[Judgement]:
        for link in links:
            new, other = self.claims.get(link.new), self.claims.get(link.other)
            if new is None or other is None or new is other:
                logger.warning(
                    "Refused a link from entry %d to %d of %d", link.new, link.other, len(self.claims)
                )
                continue
            relation = _RELATIONS[link.relation]
            # Candidates are applied in turn, and each can be linked only to what is there by then.
            if relation not in _ONE_WAY and self._turn(other) > self._turn(new):
                new, other = other, new
            if new.id in self._turns and (fitting := _fitting(relation, new, other)):
                yield Judgement(new.id, other.id, fitting, CONFIDENCE)

    def _turn(self, claim: Claim) -> int:
        return self._turns.get(claim.id, -1)

    def _row(self, number: int, claim: Claim) -> str:
        is_new = claim.id in self._turns
        kind = "done" if claim.is_tentative else claim.kind
        statement = claim.statement[:SHOWN_STATEMENT_CHARS]
        row = f"{number}{' NEW' * is_new} {claim.said_at:%Y-%m-%d} {kind}: {statement}"
        # "Scrap that" and "as agreed" tell a change from a repeat, and statements leave them out.
        if is_new and claim.quotes and claim.quotes[0] not in claim.statement:
            row += f' Said: "{claim.quotes[0][:SHOWN_QUOTE_CHARS]}"'
        return one_line(row)


def list_claims(comparisons: Sequence[Comparison]) -> list[Listing]:
    starts = range(0, len(comparisons), CANDIDATES_PER_REQUEST)
    return [Listing(comparisons[start : start + CANDIDATES_PER_REQUEST]) for start in starts]


def _fitting(relation: Relation, new: Claim, other: Claim) -> Relation | None:
    """A done note does nothing but close a commitment. It folds into it, so no real fact may serve as one."""
    if new.is_tentative:
        closes = relation in (Relation.FULFILS, Relation.REPLACES, Relation.SAME_AS)
        return Relation.FULFILS if closes and other.kind is Kind.COMMITMENT else None
    return None if other.is_tentative or relation is Relation.FULFILS else relation
