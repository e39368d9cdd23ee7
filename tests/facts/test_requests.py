import pytest
from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import DatabaseError

from memory.diary.tables import diary_events
from memory.errors import RefusedChangeError
from memory.facts.apply import apply_requests
from memory.facts.requests import (
    SYSTEM,
    Actor,
    ActorKind,
    ArchiveFact,
    CorrectStatementTypo,
    CreateFact,
    InvalidateFact,
    LinkFacts,
    UpdateStrength,
    WithdrawFact,
)
from memory.facts.tables import fact_evolution_log, reports
from memory.facts.vocabulary import Kind, Quote, Relation, Status
from tests.support.team import MODEL

pytestmark = pytest.mark.usefixtures("both_databases")

OPERATOR = Actor(ActorKind.PERSON)


def test_a_fact_needs_real_quotes_by_people_in_one_channel(team):
    said = team.say("bo", "we ship on tuesdays")
    refusals = {
        "needs evidence": (),
        "does not occur": (team.quote(said, "we ship on fridays"),),
        "does not exist": (Quote(99, "we ship"),),
        "not written by a person": (team.quote(team.say("ci", "we must upgrade")),),
        "one channel": (team.quote(said), team.quote(team.say("ana", "yes", channel="leads"))),
    }
    for reason, evidence in refusals.items():
        with pytest.raises(RefusedChangeError, match=reason):
            team.apply(CreateFact("We ship on Tuesdays.", Kind.DECISION, evidence))
    assert team.facts() == []


def test_a_set_of_requests_applies_whole_or_not_at_all(team):
    quote = team.quote(team.say("bo", "we ship on tuesdays"))
    with team.memory.store.write() as connection, pytest.raises(RefusedChangeError):
        requests = [
            CreateFact(quote.text, Kind.DECISION, (quote,), alias=-1),
            LinkFacts(-1, Relation.REPLACES, 99),
        ]
        apply_requests(connection, MODEL, requests)
    assert team.facts() == []


def test_strength_rises_with_another_voice_and_evidence_counts_once(team):
    fact_id = team.state("we ship on tuesdays")
    alone = team.fact(fact_id).strength
    team.later(days=3)
    again = UpdateStrength(fact_id, (team.quote(team.say("cy", "tuesday is release day")),))
    team.apply(again)
    seconded = team.fact(fact_id)
    team.apply(again)
    assert alone < seconded.strength <= 1
    assert team.fact(fact_id) == seconded


def test_a_model_cannot_rule_and_its_invalidation_waits_for_review(team):
    fact_id = team.state("we ship on tuesdays")
    team.apply(InvalidateFact(fact_id, "sounds wrong"))
    with pytest.raises(RefusedChangeError):
        team.apply(ArchiveFact(fact_id))
    assert team.fact(fact_id).status is Status.ACTIVE
    assert team.scalar(select(reports.c.fact_id)) == fact_id


@pytest.mark.parametrize("actor", [MODEL, OPERATOR, SYSTEM])
def test_nobody_withdraws_a_fact_whose_evidence_stands(team, actor):
    with pytest.raises(RefusedChangeError, match="Only erasure"):
        team.apply(WithdrawFact(team.state("we ship on tuesdays")), actor=actor)


def test_a_typo_fix_changes_no_number_name_or_negation(team):
    statement = "we do keep recipts in Postgres for 30 days, says okafor, now"
    fact_id = team.state(statement)
    for old, new in [
        ("30", "90"),
        ("Postgres", "Postgrex"),
        ("do", "don't"),
        ("now", "not"),
        ("okafor", "okafur"),
    ]:
        with pytest.raises(RefusedChangeError, match="more than spelling"):
            team.apply(CorrectStatementTypo(fact_id, statement.replace(old, new)), actor=OPERATOR)
    team.apply(CorrectStatementTypo(fact_id, statement.replace("recipts", "receipts")), actor=OPERATOR)
    assert "receipts" in team.fact(fact_id).statement


@pytest.mark.parametrize("table", [fact_evolution_log, diary_events])
def test_the_database_itself_keeps_the_logs_append_only(team, table):
    team.state("we ship on tuesdays")
    for rewrite in (delete(table), update(table).values(at=team.clock)):
        with pytest.raises(DatabaseError, match="append-only"), team.memory.store.write() as connection:
            connection.execute(rewrite)
    assert team.scalar(select(func.count()).select_from(table)) == 1
