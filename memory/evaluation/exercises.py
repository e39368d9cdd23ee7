"""What a prompt is tuned on: one request each, with a way to mark the reply."""

from collections.abc import Mapping
from dataclasses import dataclass

from memory.consolidation.interface import Comparison, Extractor
from memory.consolidation.llm.excerpts import Excerpt
from memory.consolidation.llm.listings import Listing
from memory.errors import ModelError
from memory.evaluation.labels import Labels
from memory.evaluation.scoring import FoundFact, Scorecard, score_findings
from memory.facts.vocabulary import Relation

_FAULTS = {
    "recall": "Missed",
    "stated_recall": "Not stated with its subject and value",
    "precision": "Junk, or a duplicate",
    "traps_refused": "Should have been left out",
}


@dataclass(frozen=True, slots=True)
class Marked:
    score: float  # from 0 to 1
    reply: str
    faults: list[str]


@dataclass(frozen=True, slots=True)
class ExtractExercise:
    excerpt: Excerpt
    source_ids: Mapping[int, str]
    labels: Labels
    is_verdict: bool = False  # real chat, of which only one fact is labelled

    @property
    def text(self) -> str:
        return self.excerpt.text

    def attempt(self, extractor: Extractor) -> Marked:
        findings = []
        for result in extractor.extract(self.excerpt.windows):
            if isinstance(result, ModelError):
                raise result
            findings += [
                FoundFact(one.statement, [self.source_ids[quote.message_id] for quote in one.evidence])
                for one in result
                if not one.is_tentative
            ]
        card = Scorecard()
        score_findings(card, findings, self.labels)
        faults = [
            f"{_FAULTS[figure]}: {case}"
            for figure, case in card.misses
            if figure in _FAULTS and not (self.is_verdict and figure == "precision")
        ]
        if self.is_verdict or not self.labels.facts:
            score = float(not faults)
        else:
            score = (card.figures["f1"] + card.figures["stated_f1"]) / 2
        return Marked(score, "\n".join(finding.statement for finding in findings), faults)


@dataclass(frozen=True, slots=True)
class ConsolidateExercise:
    comparisons: list[Comparison]
    replacements: frozenset[tuple[int, int]]  # the later claim, and the one just before it
    allowed: frozenset[tuple[int, int]]  # those, and the ones further back in a chain
    is_verdict: bool = False

    @property
    def text(self) -> str:
        return Listing(self.comparisons).text

    def attempt(self, extractor: Extractor) -> Marked:
        claims = {claim.id: claim for one in self.comparisons for claim in (one.candidate, *one.related)}

        def worded(later: int, relation: Relation, earlier: int) -> str:
            return f"“{claims[later].statement}” {relation} “{claims[earlier].statement}”"

        links = {
            (one.candidate_id, one.related_id): one.relation
            for one in extractor.consolidate(self.comparisons)
            if one.relation in (Relation.REPLACES, Relation.CONFLICTS_WITH, Relation.SAME_AS)
        }
        missed = sorted(pair for pair in self.replacements if links.get(pair) is not Relation.REPLACES)
        wrong = sorted(links.keys() - self.allowed)
        faults = [f"Missed: {worded(later, Relation.REPLACES, earlier)}" for later, earlier in missed]
        faults += [f"Wrong, both hold: {worded(one, links[one, other], other)}" for one, other in wrong]
        right = len(self.replacements) - len(missed)
        reply = "\n".join(worded(one, relation, other) for (one, other), relation in links.items())
        return Marked(2 * right / (2 * right + len(faults)) if faults else 1.0, reply, faults)


Exercise = ExtractExercise | ConsolidateExercise
