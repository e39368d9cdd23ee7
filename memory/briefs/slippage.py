"""The risk mirror: how commitments like a plan turned out. Computed from dates, never guessed."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import takewhile
from statistics import fmean

from sqlalchemy import Connection, select

from memory.access.viewer import Viewer
from memory.briefs.plans import Plan, doings_of
from memory.briefs.search import Near, Query, facts_near
from memory.briefs.todo import is_open
from memory.facts.reads import Fact, get_facts
from memory.facts.tables import facts
from memory.facts.vocabulary import Kind, Status
from memory.index.embedder import Vectors
from memory.index.resident import ResidentIndex

MIN_CASES = 3
ALIKE = 0.6
ALIKE_GIVEN_SHARED_WORD = 0.2


@dataclass(frozen=True, slots=True)
class Case:
    fact: Fact
    promised: date  # as first promised, however often it moved
    delivered: date  # the day it was reported done

    @property
    def slip(self) -> int:
        return (self.delivered - self.promised).days


@dataclass(frozen=True, slots=True)
class TrackRecord:
    cases: list[Case]  # newest first
    overdue: list[Fact]  # never reported done, so in no average

    @property
    def mean_slip(self) -> float | None:
        return fmean(case.slip for case in self.cases) if len(self.cases) >= MIN_CASES else None

    def likely_day(self, plan: Plan) -> date | None:
        slip = self.mean_slip
        return plan.day + timedelta(days=round(slip)) if plan.day and slip and round(slip) > 0 else None


def track_record(
    connection: Connection, fact_index: ResidentIndex, viewer: Viewer, plan: Plan, vector: Vectors
) -> TrackRecord:
    commitments = connection.scalars(select(facts.c.id).filter_by(kind=Kind.COMMITMENT)).all()
    near = facts_near(connection, fact_index, viewer, Query(plan.search_stems, vector, among=commitments))
    alike = [
        one.fact
        for one in near
        if _is_alike(plan, one) and one.fact.status in (Status.ACTIVE, Status.ARCHIVED)
    ]
    earlier = get_facts(connection, viewer, {id_ for fact in alike for id_ in fact.standing.replaces})
    cases = []
    for fact in alike:
        # Promises that were kept are cases of their own, even where a later one was taken to replace them.
        moved = takewhile(lambda old: not old.completion, (earlier[id_] for id_ in fact.standing.replaces))
        dates = [version.due for version in (fact, *moved) if version.due]
        if fact.completion and dates:
            delivered = fact.completion.message.said_at.astimezone(viewer.timezone).date()
            cases.append(Case(fact, dates[-1], delivered))
    overdue = [fact for fact in alike if is_open(fact) and fact.due and fact.due < plan.said_at.date()]
    return TrackRecord(sorted(cases, key=lambda case: case.promised, reverse=True), overdue)


def _is_alike(plan: Plan, near: Near) -> bool:
    """By the work, and not by who did it."""
    shared = plan.subjects & doings_of(near.fact.statement) - doings_of(near.fact.owner or "")
    return near.likeness >= (ALIKE_GIVEN_SHARED_WORD if shared else ALIKE)
