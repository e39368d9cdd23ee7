import json
import random
import socket
import threading
import time
from datetime import timedelta

import httpx
import pytest
from slack_sdk.signature import SignatureVerifier
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from bot.commands.caller import Caller
from bot.commands.status import status
from bot.live import capture
from bot.live.bots import start_bots
from bot.live.platform import PlatformError
from memory.access.viewer import operator_viewer
from memory.db.columns import now
from memory.diary.events import Platform, Posted, WorkspaceInfo
from memory.diary.tables import reactions
from tests.support.loopback import eventually
from tests.support.slack_rules import words_of
from tests.support.slack_workspace import BOT


def days_ago(days, minutes=0):
    return f"{(now() - timedelta(days=days) + timedelta(minutes=minutes)).timestamp():.6f}"


def incomplete(memory):
    with memory.store.read() as connection:
        viewer = operator_viewer(connection, memory.settings)
    return status(Caller(memory, viewer)).data["incomplete"]


def test_posts_edits_deletes_and_reactions_are_stored_by_the_time_they_are_acknowledged(slack, diary):
    first = slack.say("UBO", "ask <@UANA> in <#CSUPPORT|support>, not <#CLEADS|leads>")
    assert diary.texts() == {first: "ask @Ana Ruiz in #support, not #private-channel"}
    reply = slack.say("UCY", "a reply", thread_ts=first)
    slack.edit(reply, "a better reply")
    slack.react("UANA", reply)
    assert diary.texts()[reply] == "a better reply" and diary.message(reply).thread == first
    assert diary.rows(select(reactions.c.emoji, reactions.c.is_present)) == [("+1", True)]

    tombstone = {
        "subtype": "tombstone",
        "ts": first,
        "user": "USLACKBOT",
        "text": "This message was deleted.",
    }
    slack.push(
        slack.located(
            {"subtype": "message_changed", "ts": slack.team.stamp(), "message": tombstone}, "CGENERAL"
        )
    )
    slack.delete(reply)
    assert diary.texts() == {}


def test_repeats_and_reordering_are_harmless(slack, diary):
    events, expected = [], {}
    for number in range(40):
        message = slack.team.write("UBO", f"draft {number}")
        ts = message["ts"]
        edited = message | {"text": f"final {number}", "edited": {"ts": slack.team.stamp()}}
        events += [message, {"subtype": "message_changed", "ts": slack.team.stamp(), "message": edited}]
        if number % 4:
            expected[ts] = edited["text"]
        else:
            events.append({"subtype": "message_deleted", "ts": slack.team.stamp(), "deleted_ts": ts})
    events *= 2
    random.Random(1).shuffle(events)
    for event in events:
        slack.push(slack.located(event, "CGENERAL"), wait=False)
    eventually(lambda: not slack.unacked)
    assert diary.texts() == expected


def test_direct_messages_and_unreadable_events_are_acknowledged_and_not_recorded(slack, diary, caplog):
    slack.team.add_channel("DBO", "", {"UBO", BOT}, is_im=True, is_private=True)
    slack.react("UBO", slack.say("UBO", "between us", "DBO"), channel="DBO")
    slack.push({"type": "message", "channel": "CGENERAL", "ts": "soon", "text": "private words"})
    slack.push({"type": "something_new"})
    assert (diary.texts(), diary.count(reactions), diary.channel("DBO")) == ({}, 0, None)
    assert '"ts" is not valid' in caplog.text and "private words" not in caplog.text


def test_nothing_is_acknowledged_while_the_store_is_down(slack, memory, diary, monkeypatch):
    attempts = []

    def down():
        attempts.append(threading.current_thread().name)
        raise OperationalError("BEGIN", None, ConnectionError())

    with monkeypatch.context() as outage:
        outage.setattr(capture, "RETRY_SECONDS", 0.01)
        outage.setattr(memory.store, "write", down)
        ts = slack.say("UBO", "said during the outage", wait=False)
        eventually(lambda: attempts.count("capture") > 3)
        assert ts in [envelope["payload"]["event"]["ts"] for envelope in slack.unacked.copy().values()]
    eventually(lambda: not slack.unacked)
    assert ts in diary.texts()


def test_an_event_that_cannot_be_stored_fails_alone(memory, diary):
    workspace, writer = WorkspaceInfo(Platform.SLACK, "T1"), capture.Capture(memory)
    with memory.store.write():  # so that they wait, and form one batch
        posts = [Posted("C1", str(n), "U1", now(), None if n == 7 else "fine") for n in range(20)]
        futures = [writer.submit(workspace, [post]) for post in posts]
    writer.close()
    assert [n for n, future in enumerate(futures) if future.exception()] == [7]
    assert len(diary.texts()) == 19


def test_a_long_history_with_short_pages_and_a_rate_limit_is_all_read(slack_server, running, memory, diary):
    for number in range(2500):
        slack_server.team.write("UBO", f"message {number}", ts=days_ago(400, number))
    slack_server.team.page_size = 137
    slack_server.fail("conversations.history", None, None, None, None, 429)
    with running():
        assert len(diary.texts()) == 2500 and incomplete(memory) == []


def test_an_interrupted_catch_up_says_so_and_resumes_where_it_stopped(slack_server, running, memory, diary):
    slack = slack_server
    for channel in ("CSUPPORT", "CLEADS"):
        slack.team.members[channel].remove(BOT)
    for number in range(30):
        slack.team.write("UBO", f"message {number}", ts=days_ago(400, number))
    slack.team.page_size = 10
    slack.fail("conversations.history", None, None, *["fatal_error"] * 100)
    with start_bots(memory):
        eventually(lambda: any(gap["error"] for gap in incomplete(memory)))
        assert "#general. Slack refused conversations.history" in words_of(
            slack.command("UBO", "/lore status")
        )
    assert len(diary.texts()) == 20
    slack.mend("conversations.history")
    with running(channels=1):
        assert len(diary.texts()) == 30 and incomplete(memory) == []


@pytest.mark.parametrize("politely", [False, True])
def test_a_reconnect_finds_late_replies_edits_and_deletions(slack_server, running, diary, politely):
    slack, history = slack_server, slack_server.team.messages["CGENERAL"]
    hidden, oldest, parent, edited, deleted, newest = (
        slack.team.write("UBO", f"message {n}", ts=days_ago(days))["ts"]
        for n, days in enumerate((80, 40, 30, 20, 10, 5))
    )
    replies = [
        slack.team.write("UCY", "a reply", thread_ts=parent, ts=days_ago(29, n))["ts"] for n in range(5)
    ]
    slack.team.page_size = 2
    with running():
        slack.command("UBO", "/lore remember The office opens at nine")
        slack.say("UBO", "after the note")
        before = diary.texts()
        late = slack.team.write("UANA", "a late reply", thread_ts=parent)["ts"]
        history[edited] |= {"text": "edited offline", "edited": {"ts": slack.team.stamp()}}
        del history[deleted], history[replies[2]]
        slack.team.visible_since = float(days_ago(60))
        began = now()
        slack.drop(politely=politely)
        diary.wait_until_caught_up(3, since=began)
    after = diary.texts()
    assert before.keys() - after.keys() == {deleted, replies[2]} and {hidden, oldest, newest} <= after.keys()
    assert (after[late], after[edited]) == ("a late reply", "edited offline")


def test_an_invitation_fetches_the_channels_history_and_is_announced_once(slack_server, running, diary):
    slack = slack_server
    slack.team.add_channel("COLD", "old", {"UBO"}, is_private=True)
    old = slack.team.write("UBO", "from years ago", "COLD", ts=days_ago(900))["ts"]
    with running():
        slack.team.members["COLD"].add(BOT)
        slack.push({"type": "member_joined_channel", "user": BOT, "channel": "COLD"})
        eventually(lambda: old in diary.texts() and slack.posts_in("COLD"))
    with running(channels=4):
        (notice,) = slack.posts_in("COLD")
    assert "is recording this channel" in words_of(notice) and list(diary.texts()) == [old]


def test_over_http_only_signed_and_recent_requests_count(slack_server, running, diary, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.delenv("TEAMLORE_SLACK_APP_TOKEN")
    monkeypatch.setenv("TEAMLORE_SLACK_SIGNING_SECRET", "secret")
    monkeypatch.setenv("TEAMLORE_SLACK_PORT", str(port))

    def post(body, secret="secret", age=0):
        sent = str(int(time.time() - age))
        signature = SignatureVerifier(secret).generate_signature(timestamp=sent, body=body)
        headers = {
            "X-Slack-Request-Timestamp": sent,
            "X-Slack-Signature": signature,
            "Content-Type": "application/json",
        }
        return httpx.post(f"http://127.0.0.1:{port}/slack/events", content=body, headers=headers, timeout=60)

    with running():
        event = json.dumps(
            slack_server.callback(slack_server.located(slack_server.team.write("UBO", "hi"), "CGENERAL"))
        )
        refused = [post(event, secret="another"), post(event, age=600), post("{")]
        assert [response.status_code for response in refused] == [401, 401, 400] and not diary.texts()
        assert post(json.dumps({"type": "url_verification", "challenge": "echo"})).json() == {
            "challenge": "echo"
        }
        assert post(event).status_code == 200 and list(diary.texts().values()) == ["hi"]


@pytest.mark.parametrize("setting", ["BOT_TOKEN", "APP_TOKEN"])
def test_a_refused_token_stops_the_start_with_its_cause(slack_server, memory, monkeypatch, setting):
    monkeypatch.setenv(f"TEAMLORE_SLACK_{setting}", "stale")
    with pytest.raises(PlatformError, match="invalid_auth"), start_bots(memory):
        pass


def after_an_absence(slack_server, running, diary, change):
    """What the diary loses when Slack's history changes while the bot is stopped."""
    with running():
        before = diary.texts()
    change(slack_server.team.messages["CGENERAL"])
    with running():
        return before.keys() - diary.texts().keys()


@pytest.mark.parametrize("page_size", [2, 200])
def test_deletions_at_the_ends_of_a_channel_and_its_threads_are_found(
    slack_server, running, diary, page_size
):
    team = slack_server.team
    team.page_size = page_size
    oldest, _, long, short, whole, _, newest = (
        team.write("UBO", f"message {n}", ts=days_ago(30, n))["ts"] for n in range(7)
    )
    *_, last, only, orphan = (
        team.write("UCY", "a reply", thread_ts=parent, ts=days_ago(20, n))["ts"]
        for n, parent in enumerate([long, long, long, long, short, whole])
    )
    deleted = {oldest, newest, last, only, whole, orphan}
    assert after_an_absence(slack_server, running, diary, lambda said: [*map(said.pop, deleted)]) == deleted


@pytest.mark.parametrize("visible_days", [0, 15, 29.99])
def test_history_that_is_cut_by_age_is_not_taken_for_deleted(slack_server, running, diary, visible_days):
    team = slack_server.team
    parent, *_ = (team.write("UBO", "hello", ts=days_ago(days))["ts"] for days in (40, 30, 29.98, 10))
    team.write("UCY", "a reply", thread_ts=parent, ts=days_ago(39))

    def expire(said):
        for ts in [ts for ts in said if float(ts) < float(days_ago(visible_days))]:
            del said[ts]

    assert after_an_absence(slack_server, running, diary, expire) == set()


def test_a_message_that_history_does_not_show_yet_is_not_taken_for_deleted(slack_server, running, diary):
    slack_server.team.write("UBO", "hello", ts=days_ago(3))
    with running():
        ts = slack_server.say("UBO", "just now")
        slack_server.team.messages["CGENERAL"] = {
            key: message
            for key, message in slack_server.team.messages["CGENERAL"].items()
            if key < days_ago(1)
        }
    with running():
        assert ts in diary.texts()
