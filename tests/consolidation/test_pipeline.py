"""The write path around the models, with an extractor whose every answer is known."""

import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.commands import review, verdicts
from bot.commands.facts import why
from bot.commands.status import status
from memory.consolidation.interface import Candidate, Judgement
from memory.consolidation.pipeline import consolidate_next
from memory.consolidation.related import RELATED_CLAIMS
from memory.diary.events import Deleted, Reacted
from memory.diary.tables import WindowState, windows
from memory.errors import ModelError
from memory.facts.vocabulary import Kind, Quote, Relation, Status
from tests.support.team import PEOPLE, START, Team
from workers.drain import drain

pytestmark = pytest.mark.usefixtures("both_databases")


class Settings:
    """Reads "name = value" as a fact, supported by a following "ok" and cancelled by a "no"."""

    name = "settings"
    is_remote = False

    def __init__(self):
        self.while_extracting = self.while_consolidating = None
        self.read, self.compared = [], []

    def extract(self, windows):
        self.read += windows
        self._interrupt("while_extracting")
        return [self._candidates(window) for window in windows]

    def consolidate(self, comparisons):
        self.compared += comparisons
        self._interrupt("while_consolidating")
        return [
            Judgement(
                new.id, old.id, Relation.SAME_AS if new.statement == old.statement else Relation.REPLACES, 1
            )
            for new, old in ((one.candidate, other) for one in comparisons for other in one.related)
            if new.statement.split()[0] == old.statement.split()[0]
        ]

    def _candidates(self, window):
        texts = [message.text for message in window.messages]
        if "poison" in texts:
            raise ValueError("poison")
        if "no" in texts:
            return []
        assent = [Quote(message.id, "ok") for message in window.messages if message.text == "ok"]
        stated = [message for message in window.messages if " = " in message.text and not message.is_context]
        return [Candidate(m.text, Kind.DECISION, (Quote(m.id, m.text), *assent), 1) for m in stated]

    def _interrupt(self, moment):
        if action := getattr(self, moment):
            setattr(self, moment, None)
            action()


@pytest.fixture(autouse=True)
def extractor(memory, monkeypatch):
    settings = Settings()
    monkeypatch.setattr(memory, "extractor", lambda **_: settings)
    return settings


def on_day(team, day, text, **details):
    return team.say("bo", text, said_at=START + timedelta(days=day), **details)


def standing(team):
    return [(fact.statement, fact.status.value) for fact in team.facts()]


@pytest.mark.parametrize("days", [(1, 2, 3), (3, 2, 1), (3, 1, 2)])
def test_newer_is_by_the_time_said_not_by_the_order_imported(team, days):
    for day in days:
        on_day(team, day, f"retention = {day * 30}")
        team.settle()
    assert standing(team) == [
        ("retention = 30", "archived"),
        ("retention = 60", "archived"),
        ("retention = 90", "active"),
    ]


def test_a_value_that_returns_is_a_new_fact(team):
    for day, value in enumerate([30, 90, 30]):
        on_day(team, day, f"retention = {value}")
    team.settle()
    assert standing(team) == [
        ("retention = 30", "archived"),
        ("retention = 90", "archived"),
        ("retention = 30", "active"),
    ]


def test_a_restatement_adds_evidence_and_no_fact(team):
    on_day(team, 1, "retention = 30")
    on_day(team, 5, "retention = 30")
    on_day(team, 9, "retention = 30", channel="support")
    team.settle()
    assert [len(fact.evidence) for fact in team.facts()] == [3]


def test_chatter_and_bots_cost_no_model_call(team, extractor):
    team.say("bo", "good morning all")
    team.say("ci", "build = green")
    team.settle()
    assert extractor.read == []
    assert status(team.caller()).data["outcomes"]["noise"] == 2


def test_a_late_reply_or_reaction_reopens_a_window_and_evidence_counts_once(team, extractor):
    parent = on_day(team, 1, "retention = 30")
    team.settle()
    team.say("cy", "ok", thread=parent.source_id, said_at=START + timedelta(days=30))
    team.settle()
    team.record(Reacted("general", parent.source_id, "ana", "+1", START))
    team.settle()
    assert extractor.read[-1].messages[0].reactions == ("+1",)
    assert [len(fact.evidence) for fact in team.facts()] == [2]


def test_a_late_veto_puts_a_fact_in_doubt_and_before_an_admin(team):
    parent = on_day(team, 1, "retention = 30")
    team.settle()
    on_day(team, 2, "no", thread=parent.source_id)
    team.settle()
    assert [fact["unconfirmed"] for fact in review.review(team.caller("ana")).data["reported"]] == [True]


@pytest.mark.parametrize("is_invalidated", [False, True])
def test_surviving_evidence_is_read_again_unless_a_person_ruled_on_it(team, is_invalidated):
    team.say("bo", "retention = 30")
    assent = team.say("cy", "ok")
    team.settle()
    if is_invalidated:
        verdicts.invalidate(team.caller("ana"), "F1", "never agreed")
    team.record(Deleted("general", assent.source_id, START))
    drain(team.memory)
    assert standing(team) == [("", "withdrawn")] + [("retention = 30", "active")] * (not is_invalidated)


def test_a_result_from_before_an_edit_never_commits(team, extractor):
    post = team.say("bo", "retention = 30")
    extractor.while_extracting = lambda: team.record(
        replace(post, text="retention = 30 weeks", edited_at=START)
    )
    team.settle()
    assert standing(team) == [("retention = 30 weeks", "active")]


def test_a_worker_that_lost_its_lease_commits_nothing(team, extractor):
    def another_worker_takes_over():
        with team.memory.store.write() as connection:
            connection.execute(update(windows).values(ready_at=START))
        assert consolidate_next(team.memory).claimed == 1

    team.say("bo", "retention = 30")
    extractor.while_extracting = another_worker_takes_over
    team.settle()
    assert len(extractor.read) == 2
    assert standing(team) == [("retention = 30", "active")]


def test_a_related_fact_that_appears_meanwhile_is_consolidated_too(team, extractor):
    def another_worker_adds_one():
        on_day(team, 2, "retention = 60")
        consolidate_next(team.memory)

    on_day(team, 1, "retention = 30")
    team.settle()
    on_day(team, 3, "retention = 90")
    extractor.while_consolidating = another_worker_adds_one
    team.settle()
    assert [status for _, status in standing(team)] == ["archived", "archived", "active"]


def test_many_workers_give_one_set_of_facts(team, monkeypatch):
    monkeypatch.setattr("memory.consolidation.leases.MESSAGES_PER_LEASE", 2)
    for day in range(12):
        on_day(team, day, f"{['alpha', 'beta', 'gamma'][day % 3]} = {day}")
    workers = [threading.Thread(target=team.settle) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert len(team.facts()) == 12
    assert [f.statement for f in team.facts() if f.status is Status.ACTIVE] == [
        "alpha = 9",
        "beta = 10",
        "gamma = 11",
    ]


def test_one_poisonous_window_fails_alone_and_visibly(team):
    for day, text in enumerate(["retention = 30", "poison", "standup = ten"]):
        on_day(team, day * 2, text)
    assert drain(team.memory) == ["An unexpected ValueError stopped its reading."]
    assert [status(team.caller()).data[count] for count in ("facts", "failed", "pending")] == [2, 1, 0]


def test_an_outage_leaves_the_window_failed_until_it_is_tried_again(team, extractor):
    def outage():
        raise ModelError("The model is away.")

    team.say("bo", "retention = 30")
    extractor.while_extracting = outage
    drain(team.memory)
    assert status(team.caller()).data["errors"] == ["The model is away."]
    with team.memory.store.write() as connection:
        connection.execute(update(windows).values(ready_at=START))
    consolidate_next(team.memory, WindowState.FAILED)
    assert standing(team) == [("retention = 30", "active")]


def test_consolidate_sees_a_bounded_number_of_facts_and_none_of_another_workspace(team, extractor):
    other = Team(team.memory, "T2")
    on_day(other, 0, "retention = 7")
    for day in range(RELATED_CLAIMS + 5):
        on_day(team, day, f"retention = {day}00")
    team.settle()
    assert max(len(one.related) for one in extractor.compared) == RELATED_CLAIMS
    assert ("retention = 7", "active") in standing(team)


def test_remembering_replaces_like_any_other_fact(team):
    on_day(team, 1, "retention = 30")
    team.settle()
    remembered = verdicts.remember(team.caller("cy"), "retention = 90").data
    assert remembered["evidence"][0]["author"] == "Cy Okafor"
    assert standing(team) == [("retention = 30", "archived"), ("retention = 90", "active")]


@pytest.mark.parametrize("channel", ["general", "support"])
@pytest.mark.parametrize(
    ("ruling", "outcome"), [(verdicts.restore, "active"), (review.dismiss, "invalidated")]
)
def test_an_invalidated_fact_that_is_said_again_goes_to_review(team, channel, ruling, outcome):
    on_day(team, 1, "retention = 30")
    team.settle()
    verdicts.invalidate(team.caller("ana"), "F1", "never agreed")
    on_day(team, 5, "retention = 30", channel=channel)
    team.settle()
    assert standing(team) == [("retention = 30", "invalidated")]
    waiting = review.review(team.caller("ana"))
    assert [button.label for one in waiting.blocks for button in one.buttons] == ["Restore", "Still wrong"]
    ruling(team.caller("ana"), waiting.data["reported"][0]["id"])
    assert standing(team) == [("retention = 30", outcome)]
    assert review.review(team.caller("ana")).data["reported"] == []


def test_review_gives_away_no_verdict_in_a_hidden_channel(team):
    team.record(replace(PEOPLE[2], is_admin=True))
    on_day(team, 1, "retention = 30", channel="leads")
    team.settle()
    verdicts.invalidate(team.caller("ana"), "F1", "never agreed")
    on_day(team, 5, "retention = 30")
    team.settle()
    assert [len(review.review(team.caller(admin)).data["reported"]) for admin in ("ana", "cy")] == [1, 0]


def test_a_dismissed_doubt_does_not_return_when_the_window_is_read_again(team):
    parent = on_day(team, 1, "retention = 30")
    team.settle()
    on_day(team, 2, "no", thread=parent.source_id)
    team.settle()
    review.dismiss(team.caller("ana"), "F1")
    team.record(Reacted("general", parent.source_id, "ana", "+1", START))
    team.settle()
    assert not team.fact(1).is_doubted
    assert review.review(team.caller("ana")).data["reported"] == []


def test_a_change_imported_late_only_disputes_what_was_said_again_since(team):
    for day, value in [(1, 30), (9, 30), (5, 90)]:
        on_day(team, day, f"retention = {value}")
        team.settle()
    assert [(fact.status, fact.standing.disputes) for fact in team.facts()] == [
        (Status.ACTIVE, (2,)),
        (Status.ACTIVE, (1,)),
    ]


def test_no_model_folds_away_what_a_person_dictates(team, extractor):
    on_day(team, 1, "retention = 30")
    team.settle()
    extractor.consolidate = lambda comparisons: [Judgement(-1, 1, Relation.SAME_AS, 1)]
    assert verdicts.remember(team.caller("cy"), "Retention = 30").data["id"] == "F1"
    assert verdicts.remember(team.caller("cy"), "retention = 30, backups too").data["id"] == "F2"


def test_what_someone_dictated_outlives_the_message_that_it_repeated(team):
    first = on_day(team, 1, "retention = 30")
    team.settle()
    verdicts.remember(team.caller("cy"), "retention = 30")
    team.record(Deleted("general", first.source_id, START))
    team.settle()
    assert standing(team) == [("", "withdrawn"), ("retention = 30", "active")]


def test_a_lease_that_is_read_sooner_still_commits_after_the_one_before_it(team, extractor, monkeypatch):
    monkeypatch.setattr("memory.consolidation.leases.MESSAGES_PER_LEASE", 1)
    on_day(team, 0, "port = 80")
    on_day(team, 1, "host = alder")
    later_was_read, extract = threading.Event(), extractor.extract

    def earlier_last(windows):
        if windows[0].messages[-1].text == "port = 80":
            assert later_was_read.wait(30)
            time.sleep(0.3)  # long enough for the other to commit, if it could
        later_was_read.set()
        return extract(windows)

    extractor.extract = earlier_last
    team.settle()
    by_id = sorted(team.facts(), key=lambda fact: fact.id)
    assert [fact.statement for fact in by_id] == ["port = 80", "host = alder"]


def edit(team, post, text):
    team.later(minutes=1)
    team.record(replace(post, text=text, edited_at=team.clock))
    team.settle()


@pytest.mark.parametrize("rule", [verdicts.invalidate, verdicts.archive])
def test_a_verdict_covers_a_respelling_but_not_an_edit_that_corrects_the_value(team, rule):
    post = team.say("bo", "retension = 30")
    assent = team.say("cy", "ok")
    team.settle()
    rule(team.caller("ana"), "F1", "it is 90")
    edit(team, post, "retention = 30!")
    edit(team, assent, "ok then")
    assert standing(team) == [("", "withdrawn")]

    edit(team, post, "Retention = 90")
    assert standing(team) == [("", "withdrawn"), ("Retention = 90", "active")]
    assert "Parted from its edited messages" in why(team.caller("ana"), "F1").text


@pytest.fixture
def disputed(team, extractor):
    """The extractor is never sure of a replacement."""
    judge = extractor.consolidate
    extractor.consolidate = lambda pairs: [replace(j, relation=Relation.CONFLICTS_WITH) for j in judge(pairs)]
    return lambda: [fact.statement for fact in team.facts() if fact.standing.disputes]


@pytest.mark.parametrize("winner", ["30", "90"])
def test_uphold_holds_until_the_words_change(team, disputed, winner):
    older, newer = on_day(team, 1, "retention = 30"), on_day(team, 3, "retention = 90")
    team.settle()
    review.uphold(team.caller("ana"), {"30": "F1", "90": "F2"}[winner])

    edit(team, newer, "retention = 90.")
    edit(team, older, "retention = 30.")
    active = [statement for statement, status in standing(team) if status == "active"]
    assert (active, disputed()) == ([f"retention = {winner}."], [])

    edit(team, newer, "retention = 60")
    assert disputed() == ["retention = 30.", "retention = 60"]


def test_keep_both_holds_until_the_words_change(team, disputed):
    older, newer = on_day(team, 1, "retention = 30"), on_day(team, 3, "retention = 90")
    assent = team.say("cy", "ok", said_at=newer.said_at + timedelta(minutes=1))
    team.settle()
    review.keep_both(team.caller("ana"), "F2")

    team.record(Deleted("general", assent.source_id, START))
    team.settle()
    edit(team, older, "retention = 30.")
    assert ([status for _, status in standing(team)].count("active"), disputed()) == (2, [])

    edit(team, newer, "retention = 60")
    assert disputed() == ["retention = 30.", "retention = 60"]


def test_a_replacement_that_was_undone_stays_undone_when_its_fact_is_found_again(team):
    on_day(team, 1, "retention = 30")
    newer = on_day(team, 3, "retention = 90")
    team.settle()
    verdicts.restore(team.caller("ana"), "F1")
    edit(team, newer, "retention = 90.")
    assert standing(team) == [("retention = 30", "active"), ("", "withdrawn"), ("retention = 90.", "active")]
