from dataclasses import replace

import pytest

from bot.commands import review, verdicts
from bot.commands.facts import why
from memory.errors import NotAllowedError, NotFoundError
from memory.facts.requests import LinkFacts
from memory.facts.vocabulary import Relation, Status
from tests.support.team import CHANNELS

pytestmark = pytest.mark.usefixtures("both_databases")


@pytest.fixture
def dispute(team):
    older, newer = team.state("standup is at nine"), team.state("standup is at ten", author="cy")
    team.apply(LinkFacts(newer, Relation.CONFLICTS_WITH, older))
    return older, newer


def test_only_an_admin_or_the_speaker_changes_a_fact(team):
    label = f"F{team.state('standup is at nine', author='bo')}"
    with pytest.raises(NotAllowedError):
        verdicts.invalidate(team.caller("cy"), label, "no")
    assert verdicts.invalidate(team.caller("bo"), label, "I misspoke").data["status"] == "invalidated"
    with pytest.raises(NotAllowedError):
        verdicts.restore(team.caller("bo"), label)


def test_a_hidden_fact_looks_like_a_missing_one(team):
    hidden = team.state("salaries rise in may", channel="leads")
    for fact_id in (hidden, 999):
        with pytest.raises(NotFoundError, match=f"^There is no fact F{fact_id}.$"):
            why(team.caller("cy"), f"F{fact_id}")


def test_a_correction_keeps_the_id_only_for_spelling(team):
    label = f"F{team.state('we keep recipts for 30 days')}"
    assert verdicts.correct(team.caller("ana"), label, "We keep receipts for 30 days.").data["id"] == label
    corrected = verdicts.correct(team.caller("ana"), label, "We keep receipts for 90 days.").data
    assert corrected["id"] != label
    assert corrected["evidence"][0]["author"] == "Ana Ruiz"
    assert why(team.caller("cy"), label).data["status"] == "invalidated"


@pytest.mark.parametrize("winner", [0, 1])
def test_upholding_either_side_ends_a_dispute(team, dispute, winner):
    assert [[fact["id"] for fact in pair] for pair in review.review(team.caller("ana")).data["disputes"]] == [
        ["F2", "F1"]
    ]
    with pytest.raises(NotAllowedError):
        review.uphold(team.caller("cy"), f"F{dispute[winner]}")
    review.uphold(team.caller("ana"), f"F{dispute[winner]}")
    assert [fact.id for fact in team.facts() if fact.status is Status.ACTIVE] == [dispute[winner]]
    assert review.review(team.caller("ana")).data["disputes"] == []


def test_no_model_undoes_a_ruling(team, dispute):
    older, newer = dispute
    review.keep_both(team.caller("ana"), f"F{newer}")
    team.apply(LinkFacts(newer, Relation.REPLACES, older))
    assert [(fact.status, fact.standing.disputes) for fact in team.facts()] == [(Status.ACTIVE, ())] * 2


def test_restoring_a_replaced_fact_undoes_the_replacement(team):
    old = team.state("billing runs on postgres")
    team.state("billing deploys on tuesdays", channel="support", replaces=old)
    verdicts.restore(team.caller("ana"), f"F{old}")
    assert {fact.status for fact in team.facts()} == {Status.ACTIVE}


def test_a_report_waits_for_an_admin(team):
    label = f"F{team.state('standup is at nine')}"
    verdicts.rule(team.caller("cy"), label, "", lambda fact: fact.report("it is at ten"))
    assert [fact["reasons"] for fact in review.review(team.caller("ana")).data["reported"]] == [
        ["it is at ten"]
    ]
    assert review.dismiss(team.caller("ana"), label).data["status"] == "active"
    assert review.review(team.caller("ana")).data["reported"] == []


def test_history_shows_no_link_to_a_hidden_fact(team):
    hidden = team.state("the offsite is in Lyon", channel="leads")
    public = team.state("the offsite is in Porto", replaces=hidden)
    assert f"F{hidden}" in why(team.caller("bo"), f"F{public}").text
    assert f"F{hidden}" not in why(team.caller("cy"), f"F{public}").text


def test_archiving_reaches_those_who_read_only_a_restatement(team):
    first, again = team.state("standup is at nine"), team.state("standup is at nine", channel="support")
    team.apply(LinkFacts(again, Relation.SAME_AS, first))
    verdicts.archive(team.caller("ana"), f"F{first}")
    assert team.fact(again, "gus").status is Status.ARCHIVED
    verdicts.restore(team.caller("ana"), f"F{first}")
    assert team.fact(again, "gus").status is Status.ACTIVE


def test_a_restore_that_can_undo_nothing_is_refused(team):
    team.record(replace(CHANNELS[1], managers=frozenset({"cy"})))
    first = team.state("standup is at nine")
    verdicts.invalidate(team.caller("ana"), f"F{first}", "never agreed")
    again = team.state("standup is at nine", channel="support")
    team.apply(LinkFacts(again, Relation.SAME_AS, first))
    with pytest.raises(NotAllowedError, match="not an admin"):
        verdicts.restore(team.caller("cy"), f"F{again}")
