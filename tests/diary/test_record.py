import random
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import func, select, true, update

from memory.access.tables import channels
from memory.diary.events import Deleted, Origin, Posted, Reacted
from memory.diary.reads import list_messages
from memory.diary.record import Effect
from memory.diary.tables import diary_events, reactions
from memory.diary.windows import MAX_WINDOW_MESSAGES, _Span
from tests.support.team import START

pytestmark = pytest.mark.usefixtures("both_databases")


def diary(team):
    viewer = team.viewer()
    with team.memory.store.read() as connection:
        return list_messages(connection, viewer, true())


def post(number, text="hello", **details):
    return Posted("general", str(number), "bo", START + timedelta(minutes=number), text, **details)


def test_recording_twice_changes_nothing(team):
    events = [
        post(1),
        post(2, edited_at=START),
        Reacted("general", "1", "cy", "+1", START),
        Deleted("general", "3", START),
    ]
    team.record(*events)
    before = diary(team), team.scalar(select(func.count()).select_from(diary_events))
    assert team.record(*events) == {Effect.UNCHANGED: 2}
    assert (diary(team), team.scalar(select(func.count()).select_from(diary_events))) == before


@pytest.mark.parametrize("seed", range(3))
def test_any_order_and_any_repeats_give_the_same_diary(team, seed):
    later = [START + timedelta(hours=hours) for hours in (1, 2)]
    events = [
        post(1, "first"),
        post(1, "second", edited_at=later[0]),
        post(1, "third", edited_at=later[1]),
        post(2, "gone"),
        Deleted("general", "2", later[0]),
        post(3, "a reply", thread="1"),
        Reacted("general", "1", "cy", "+1", later[0]),
        Reacted("general", "1", "cy", "+1", later[1], present=False),
    ] * 2
    random.Random(seed).shuffle(events)
    for event in events:
        team.record(event, origin=Origin.LIVE)
    parent, reply = diary(team)
    assert (parent.text, reply.text, parent.window_id) == ("third", "a reply", reply.window_id)
    assert team.scalar(select(reactions.c.is_present)) is False


def test_a_window_is_a_thread_or_a_burst_closed_by_quiet_or_size(team):
    burst = [post(number) for number in range(MAX_WINDOW_MESSAGES + 1)]
    team.record(*burst, post(500), post(600), post(9000, thread="600"))
    windows = [message.window_id for message in diary(team)]
    assert [windows.count(window) for window in dict.fromkeys(windows)] == [MAX_WINDOW_MESSAGES, 1, 1, 2]


def test_credentials_and_unstorable_characters_never_reach_the_store(team):
    team.record(post(1, "use xoxb-1234567890-abcdefghij\x00 \ud83d for now"))
    assert diary(team)[0].text == "use [secret]  for now"


def test_what_is_said_while_paused_never_comes_in(team):
    def pause(is_paused):
        with team.memory.store.write() as connection:
            connection.execute(update(channels).values(is_paused=is_paused))

    pause(True)
    team.record(post(1), origin=Origin.LIVE)
    pause(False)
    assert team.record(post(1), replace(post(1), edited_at=START), origin=Origin.BACKFILL)[Effect.NEW] == 0
    assert diary(team) == []


def test_a_message_is_compared_only_with_the_windows_near_it(team, monkeypatch):
    hours = range(100)
    team.record(*(post(60 * hour) for hour in hours))
    compared, takes = [], _Span.takes
    monkeypatch.setattr(_Span, "takes", lambda *arguments: compared.append(1) or takes(*arguments))
    team.record(*(post(60 * hour + 1) for hour in hours))
    assert len({message.window_id for message in diary(team)}) == len(hours)
    assert len(compared) < 10 * len(hours)
