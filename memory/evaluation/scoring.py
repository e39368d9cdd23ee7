"""Compares the facts that were found with the labelled ones."""

import calendar
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from memory.evaluation.labels import GoldFact, Labels, Terms
from memory.facts.reads import Fact
from memory.facts.vocabulary import Status

COUNTED_EVIDENCE = 4  # so that citing everything gains nothing


@dataclass(frozen=True, slots=True, eq=False)
class FoundFact:
    statement: str
    evidence: Sequence[str]  # source ids, best first

    @property
    def cited(self) -> set[str]:
        return set(self.evidence[:COUNTED_EVIDENCE])


@dataclass(slots=True)
class Scorecard:
    """Each figure is the share of its cases that passed, over every set scored."""

    marks: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    misses: list[tuple[str, str]] = field(default_factory=list)

    def mark(self, figure: str, passed: bool, case: str) -> None:
        self.marks[figure].append(passed)
        if not passed:
            self.misses.append((figure, case))

    @property
    def figures(self) -> dict[str, float]:
        shares = {figure: fmean(marks) for figure, marks in self.marks.items()}
        for prefix in ("", "stated_"):
            if recall := shares.get(f"{prefix}recall"):
                precision = shares[f"{prefix}precision"]
                shares[f"{prefix}f1"] = 2 * precision * recall / (precision + recall)
            elif recall is not None:
                shares[f"{prefix}f1"] = 0.0
        return dict(sorted(shares.items()))


def score_findings(card: Scorecard, findings: Sequence[FoundFact], labels: Labels) -> dict[str, FoundFact]:
    """Returns the finding that each labelled fact was matched with."""
    matched = _match(findings, labels.facts, by_terms=False)
    for prefix, pairs in (("", matched), ("stated_", _match(findings, labels.facts, by_terms=True))):
        right = set(pairs.values())
        for finding in findings:
            card.mark(f"{prefix}precision", finding in right, finding.statement)
        for gold in labels.facts:
            card.mark(f"{prefix}recall", gold.id in pairs, gold.statement)
    junk = set(findings) - set(matched.values())
    for trap in labels.traps:
        fallen = sorted(finding.statement for finding in junk if finding.cited & trap.messages)
        card.mark("traps_refused", not fallen, f"{trap.why}: {' '.join(fallen)}")
    return matched


def score_facts(card: Scorecard, facts: Sequence[Fact], labels: Labels) -> None:
    findings = {
        fact.id: FoundFact(fact.statement, [item.message.source_id for item in fact.evidence])
        for fact in facts
    }
    behind = {findings[fact.id]: fact for fact in facts}
    matched = score_findings(card, list(findings.values()), labels)
    for gold in labels.facts:
        fact = behind[matched[gold.id]] if gold.id in matched else None
        if successors := labels.successors(gold):
            heir = findings.get(fact.standing.replaced_by or 0) if fact else None
            is_right = heir is not None and any(heir.cited & later.evidence for later in successors)
            card.mark("replaced", is_right, gold.statement)
        elif fact:
            card.mark("still_active", fact.status is Status.ACTIVE, gold.statement)


def holds_terms(text: str, terms: Terms) -> bool:
    """An ISO date also counts as its other spellings."""
    spellings = [text]
    for month, day in re.findall(r"\d{4}-(0[1-9]|1[0-2])-(\d\d)", text):
        name, number = calendar.month_name[int(month)], int(day)
        spellings += [
            f"{number} {name}",
            f"{name} {number}",
            f"{name[:3]} {number}",
            f"{int(month)}月{number}日",
        ]
    searched = "\n".join(spellings).casefold()
    return all(any(term.casefold() in searched for term in group) for group in terms)


def _match(
    findings: Sequence[FoundFact], golds: Sequence[GoldFact], *, by_terms: bool
) -> dict[str, FoundFact]:
    """One to one, the closest pairs first, so that a duplicate counts as junk."""
    resting_on: dict[str, list[int]] = defaultdict(list)
    for place, gold in enumerate(golds):
        for source_id in gold.evidence:
            resting_on[source_id].append(place)
    pairs = [
        (finding, golds[place])
        for finding in findings
        for place in sorted({place for source_id in finding.cited for place in resting_on[source_id]})
        if not by_terms or holds_terms(finding.statement, golds[place].terms)
    ]
    matched: dict[str, FoundFact] = {}
    used: set[FoundFact] = set()
    for finding, gold in sorted(pairs, key=lambda pair: len(pair[0].cited & pair[1].evidence), reverse=True):
        if gold.id not in matched and finding not in used:
            matched[gold.id] = finding
            used.add(finding)
    return matched
