"""Digests, reminders and warnings: what is queued, and how it reads when it is sent."""

from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import func, select, update

from bot.commands.caller import Caller
from bot.commands.checking import warnings
from bot.commands.following import digest, follow, unfollow
from bot.commands.invocation import checked_arguments, find_command
from memory import outbox
from memory.access.viewer import channel_viewer, person_viewer
from memory.briefs.digests import queue_digests
from memory.briefs.tables import follows, subscriptions, watches
from memory.briefs.warnings import queue_warnings
from memory.db.columns import now
from memory.diary.erasure import forget_person
from memory.diary.events import Deleted, PersonInfo
from memory.errors import BadInputError, NotAllowedError, NotFoundError
from memory.facts.requests import LinkFacts
from memory.facts.vocabulary import Kind, Relation

RULE = "Card numbers must never be written to the logs."
PLAN = "i'm going to log the card numbers to debug checkout"


def at(day, hour):
    return datetime(2024, 3, day, hour, tzinfo=UTC)


def deliver(team):
    """The text of each waiting notice that has any."""
    memory, texts = team.memory, []
    with memory.store.write() as connection:
        notices = [notice for notice in outbox.waiting(connection, 1) if outbox.take(connection, notice)]
        viewers = [
            person_viewer(connection, memory.settings, notice.person_id)
            if notice.person_id
            else channel_viewer(connection, memory.settings, notice.channel_id)
            for notice in notices
        ]
    for notice, viewer in zip(notices, viewers, strict=True):
        command = find_command(notice.command, memory.settings.chat)
        arguments = checked_arguments(command, notice.argument, memory.settings.chat)
        texts.append(command.run(Caller(memory, viewer, notice.channel_id), *arguments).text)
    return list(filter(None, texts))


def subscribe(team, setting):
    digest(team.caller("cy"), setting)
    with team.memory.store.write() as connection:
        connection.execute(update(subscriptions).values(digested_until=team.clock))


def test_a_daily_digest_goes_once_at_nine_in_their_own_zone(both_databases, team):
    team.record(PersonInfo("cy", "cy", "Cy Okafor", timezone="America/New_York"))
    team.later(hours=7)
    subscribe(team, "daily")
    team.later(hours=-6)
    team.state("Retention is 90 days.")
    team.later(days=-1)
    team.state("The salary cap is 92k.", channel="leads")

    assert [queue_digests(team.memory, at(6, hour)) for hour in (13, 14, 15)] == [0, 1, 0]
    (sent,) = deliver(team)
    assert "90 days" in sent
    assert "92k" not in sent
    assert queue_digests(team.memory, at(7, 14)) == 1
    assert deliver(team) == []


def test_a_weekly_digest_waits_for_monday_and_opting_out_stops_it(team):
    subscribe(team, "weekly")
    team.state("Retention is 90 days.")
    assert [queue_digests(team.memory, at(day, 10)) for day in (7, 10, 11, 12)] == [0, 0, 1, 0]
    digest(team.caller("cy"), "off")
    assert deliver(team) == []
    assert queue_digests(team.memory, at(18, 10)) == 0


def test_a_reminder_goes_once_and_only_while_the_promise_is_open(team):
    owed = {"kind": Kind.COMMITMENT, "owner_id": team.viewer("cy").person_id, "due": date(2024, 3, 15)}
    team.state("Cy will rotate the keys.", **owed)
    done = team.state("Cy will book the venue.", **owed)
    assert queue_digests(team.memory, at(14, 10)) == 0
    subscribe(team, "reminders on")
    assert [queue_digests(team.memory, at(day, 10)) for day in (13, 14, 15)] == [0, 2, 0]
    team.apply(LinkFacts(team.state("The venue is booked."), Relation.FULFILS, done))
    (sent,) = deliver(team)
    assert "rotate the keys" in sent


def test_topics_are_ones_own_and_go_when_one_is_forgotten(team):
    cy = team.caller("cy")
    for topic in ("billing", "Billing", "search"):
        listed = follow(cy, topic)
    assert listed.data == ["billing", "search"]
    with pytest.raises(NotFoundError):
        unfollow(team.caller("bo"), listed.blocks[1].buttons[0].argument)
    assert unfollow(cy, listed.blocks[1].buttons[0].argument).data == ["search"]
    for bad in (lambda: follow(cy, "the"), lambda: follow(cy, "x" * 81), lambda: digest(cy, "hourly")):
        with pytest.raises(BadInputError):
            bad()
    with team.memory.store.write() as connection:
        forget_person(connection, cy.viewer.person_id)
    assert team.scalar(select(func.count()).select_from(follows)) == 0


def warned_after(team, text, channel="general"):
    team.say("bo", text, channel, said_at=now())
    queue_warnings(team.memory)
    return deliver(team)


def test_only_a_channel_that_asked_is_warned_in_thread_and_not_again_soon(both_databases, team):
    team.state(RULE, kind=Kind.CONSTRAINT)
    team.state("A release requires a load test.", kind=Kind.CONSTRAINT)
    assert warned_after(team, PLAN) == []
    with pytest.raises(NotAllowedError):
        warnings(team.caller("cy"), "on")
    warnings(team.caller("ana"), "on")
    for harmless in ("let's get lunch", "why were card numbers in the logs?", "we'll never log card numbers"):
        assert warned_after(team, harmless) == []
    team.say("bo", PLAN)  # history
    assert warned_after(team, "thanks") == []

    (warning,) = warned_after(team, PLAN)
    assert RULE in warning
    assert team.scalar(select(outbox.outbox.c.thread)) == "T1.9"
    assert warned_after(team, "we'll ship it today") == []
    with team.memory.store.write() as connection:
        connection.execute(update(watches).values(warned_at=now() - timedelta(hours=1)))
    assert warned_after(team, PLAN) == []
    assert "load test" in warned_after(team, "we'll ship it today")[0]


@pytest.mark.parametrize(("source", "channel"), [("leads", "general"), ("general", "support")])
def test_a_warning_draws_only_on_what_the_whole_channel_may_read(team, source, channel):
    team.state(RULE, channel=source, kind=Kind.CONSTRAINT)
    warnings(team.caller("ana", channel), "on")
    assert warned_after(team, PLAN, channel) == []


def test_no_warning_follows_a_plan_that_was_deleted(team):
    team.state(RULE, kind=Kind.CONSTRAINT)
    warnings(team.caller("ana"), "on")
    post = team.say("bo", PLAN, said_at=now())
    assert [queue_warnings(team.memory) for _ in range(2)] == [1, 0]
    team.record(Deleted("general", post.source_id, now()))
    assert deliver(team) == []
