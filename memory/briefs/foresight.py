"""Foresight: the rules that a plan would break, and the steps that it omits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection

from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.briefs.breaches import breach_of
from memory.briefs.plans import Plan, doings_of
from memory.briefs.prerequisites import prerequisite_in
from memory.briefs.search import Near, Query, facts_near
from memory.consolidation.interface import Claim, Comparison
from memory.facts.reads import Fact
from memory.facts.vocabulary import Kind, Relation, Status
from memory.index.embedder import Vectors

ALIKE = 0.5
ALIKE_GIVEN_SHARED_WORD = 0.25
RULES_TO_CHECK = 3
COMPARED_DECISIONS = 5
MAX_STEPS_FOLLOWED = 5


class Clash(StrEnum):
    """The gravest first."""

    BREAKS = "breaks"
    OMITS = "omits"
    CHANGES = "changes"  # it goes against a decision, which may be the point of it
    BEARS = "bears"  # the same subject, and no telling whether the plan complies


@dataclass(frozen=True, slots=True)
class Caution:
    fact: Fact
    clash: Clash
    detail: str = ""
    is_models: bool = False  # an LLM found it, and worded the detail


def standing_near(
    connection: Connection, memory: Memory, viewer: Viewer, plan: Plan, vector: Vectors | None = None
) -> list[Near]:
    """What held when the plan was made, and is no mere promise."""
    near = facts_near(connection, memory.fact_index, viewer, Query(plan.search_stems, vector, plan.said_at))
    return [one for one in near if one.fact.status is Status.ACTIVE and one.fact.kind is not Kind.COMMITMENT]


def certain_cautions(plan: Plan, near: Sequence[Near]) -> Iterator[Caution]:
    """Those that follow from the words alone."""
    for fact in (one.fact for one in near):
        is_rule = fact.kind in (Kind.CONSTRAINT, Kind.DECISION)
        if is_rule and (breach := breach_of(fact.statement, plan)):
            yield Caution(fact, Clash.BREAKS, breach)
        elif (
            (needed := prerequisite_in(fact.statement)) and needed.applies_to(plan) and not needed.is_in(plan)
        ):
            yield Caution(fact, Clash.OMITS, needed.step)


def foresee(memory: Memory, viewer: Viewer, plan: Plan, vector: Vectors) -> tuple[list[Caution], list[Near]]:
    """The cautions, gravest first, and all the facts that were considered."""
    with memory.store.read() as connection:
        near = standing_near(connection, memory, viewer, plan, vector)
        cautions = list(certain_cautions(plan, near))
        for omitted in [one for one in cautions if one.clash is Clash.OMITS][:MAX_STEPS_FOLLOWED]:
            # A missing step may have a prerequisite of its own.
            step = Plan.of(omitted.detail, plan.said_at)
            further = certain_cautions(step, standing_near(connection, memory, viewer, step))
            cautions += [one for one in further if one.clash is Clash.OMITS and not _is_met(one.fact, plan)]
    related = [one.fact for one in near if is_related(plan, one)]
    cautions += _reversals(memory, plan, [fact for fact in related if fact.kind is Kind.DECISION])
    named = {caution.fact.id for caution in cautions}
    rules = [f for f in related if f.kind is Kind.CONSTRAINT and not (f.id in named or _is_met(f, plan))]
    return gravest_first([*cautions, *(Caution(fact, Clash.BEARS) for fact in rules[:RULES_TO_CHECK])]), near


def gravest_first(cautions: Sequence[Caution]) -> list[Caution]:
    """One for each fact."""
    by_fact: dict[int, Caution] = {}
    for caution in sorted(cautions, key=lambda one: list(Clash).index(one.clash)):
        by_fact.setdefault(caution.fact.id, caution)
    return list(by_fact.values())


def is_related(plan: Plan, near: Near) -> bool:
    shared = plan.subjects & doings_of(near.fact.statement)
    return near.likeness >= (ALIKE_GIVEN_SHARED_WORD if shared else ALIKE)


def _is_met(fact: Fact, plan: Plan) -> bool:
    needed = prerequisite_in(fact.statement)
    return bool(needed and needed.is_in(plan))


def _reversals(memory: Memory, plan: Plan, decisions: Sequence[Fact]) -> list[Caution]:
    """Asks the local model what it would make of the plan, were it decided."""
    compared = {fact.id: fact for fact in decisions[:COMPARED_DECISIONS]}
    if not compared:
        return []
    claims = tuple(
        Claim(f.id, f.channel_id, f.statement, f.kind, f.said_at, f.author_id, (f.evidence[0].quote,))
        for f in compared.values()
    )
    proposed = Claim(-1, 0, plan.text, Kind.DECISION, plan.said_at, 0, (plan.text,))
    return [
        Caution(compared[judgement.related_id], Clash.CHANGES)
        for judgement in memory.extractor(local_only=True).consolidate([Comparison(proposed, claims)])
        if judgement.relation in (Relation.REPLACES, Relation.CONFLICTS_WITH)
    ]
