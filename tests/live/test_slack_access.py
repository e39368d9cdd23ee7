import pytest

from bot.commands import chat, invocation
from bot.commands.chat import ChatCommand
from bot.commands.reply import Reply, Shape, block
from memory import outbox
from memory.db.columns import now
from memory.diary.events import ChannelInfo, Origin, PersonInfo, Platform, Posted, Visibility, WorkspaceInfo
from memory.diary.record import record
from tests.support.loopback import eventually
from tests.support.slack_rules import buttons_of, words_of
from tests.support.slack_workspace import BOT, Workspace
from workers.drain import drain

RETENTION = "We decided to keep audit logs for 90 days."


def can_read(slack, person, label):
    return "90 days" in words_of(slack.command(person, f"/lore why {label}"))


def answer_to_mention(slack, channel):
    ts = slack.say("UBO", f"<@{BOT}> how long do we keep audit logs?", channel)
    return words_of(eventually(lambda: slack.posts_in(channel, ts))[0])


def test_each_person_reads_what_they_can_read_in_slack_at_that_moment(slack, diary):
    private, public, with_guest = (
        diary.make_fact(slack.say("UBO", RETENTION, c)) for c in ("CLEADS", "CGENERAL", "CSUPPORT")
    )
    readable = {
        p: [can_read(slack, p, f) for f in (private, public, with_guest)] for p in ("UBO", "UCY", "UGUS")
    }
    assert readable == {"UBO": [True, True, True], "UCY": [False, True, True], "UGUS": [False, False, True]}
    hidden, missing = (words_of(slack.command("UCY", f"/lore why {label}")) for label in (private, "F99"))
    assert hidden == missing.replace("F99", private)

    # Slack sends no event for any of these.
    slack.team.members["CLEADS"] ^= {"UBO", "UCY"}
    slack.team.users["UANA"]["is_restricted"] = True
    assert (can_read(slack, "UBO", private), can_read(slack, "UCY", private)) == (False, True)
    assert not can_read(slack, "UANA", with_guest)

    slack.fail("users.conversations", "fatal_error")
    assert "Slack refused users.conversations" in words_of(slack.command("UCY", f"/lore why {private}"))


def test_an_answer_in_the_open_draws_on_one_channel_once_a_guest_or_outsider_is_there(slack, memory, diary):
    diary.make_fact(slack.say("UBO", RETENTION))
    drain(memory)
    assert "90 days" in answer_to_mention(slack, "CLEADS")
    assert "90" not in answer_to_mention(slack, "CSUPPORT")

    slack.team.add_user("UOUT", "Otto Outsider", team_id="TOTHER")
    slack.team.members["CLEADS"].add("UOUT")
    assert "90" not in answer_to_mention(slack, "CLEADS")
    slack.team.members["CLEADS"].remove("UOUT")
    slack.team.channels["CLEADS"]["is_ext_shared"] = True
    assert "90" not in answer_to_mention(slack, "CLEADS")


def test_a_channel_that_turns_private_changes_id_loses_the_bot_and_is_deleted(slack, diary):
    team = slack.team
    label = diary.make_fact(slack.say("UBO", RETENTION, "CSUPPORT"))
    team.channels["CSUPPORT"]["is_private"] = True
    slack.say("UANA", "made this channel private", "CSUPPORT", subtype="channel_convert_to_private")
    assert (can_read(slack, "UCY", label), can_read(slack, "UBO", label)) == (False, True)

    team.add_channel("CNEW", "support", team.members["CSUPPORT"], is_private=True)
    del team.channels["CSUPPORT"]
    slack.push({"type": "channel_id_changed", "old_channel_id": "CSUPPORT", "new_channel_id": "CNEW"})
    eventually(lambda: not diary.channel("CNEW").is_hidden)
    assert can_read(slack, "UBO", label)

    team.members["CNEW"].remove(BOT)
    slack.push({"type": "group_left", "channel": "CNEW"})
    assert not can_read(slack, "UBO", label) and RETENTION in diary.texts().values()
    team.members["CNEW"].add(BOT)
    slack.push({"type": "member_joined_channel", "user": BOT, "channel": "CNEW"})
    eventually(lambda: not diary.channel("CNEW").is_hidden)
    assert can_read(slack, "UBO", label)

    del team.channels["CNEW"]
    slack.push({"type": "group_deleted", "channel": "CNEW"})
    assert diary.texts() == {}


@pytest.mark.parametrize("as_exported", [Visibility.MEMBERS, Visibility.WORKSPACE])
def test_an_exported_channel_that_is_not_public_now_is_closed_until_the_bot_is_in_it(
    slack_server, running, memory, diary, as_exported
):
    exported = [
        PersonInfo("UBO", "bo", "Bo"),
        ChannelInfo("CPAST", "past", as_exported, frozenset({"UBO"})),
        Posted("CPAST", "1.0", "UBO", now(), RETENTION),
    ]
    with memory.store.write() as connection:
        record(connection, WorkspaceInfo(Platform.SLACK, "T1"), exported, Origin.EXPORT)
    with running():
        assert not can_read(slack_server, "UBO", diary.make_fact("1.0"))


def test_an_exported_channel_that_is_still_public_stays_open(slack_server, running, memory, diary):
    slack_server.team.add_channel("CPAST", "past", {"UANA"})
    exported = [
        ChannelInfo("CPAST", "past", Visibility.WORKSPACE),
        Posted("CPAST", "1.0", "UBO", now(), RETENTION),
    ]
    with memory.store.write() as connection:
        record(connection, WorkspaceInfo(Platform.SLACK, "T1"), exported, Origin.EXPORT)
    with running():
        assert can_read(slack_server, "UBO", diary.make_fact("1.0"))


def test_two_workspaces_share_nothing(slack_server, running, diary, monkeypatch):
    slack = slack_server
    slack.teams["T2"] = Workspace("T2")
    monkeypatch.setenv("TEAMLORE_SLACK_BOT_TOKEN", slack.environment["TEAMLORE_SLACK_BOT_TOKEN"])
    with running(channels=6):
        label = diary.make_fact(slack.say("UBO", RETENTION))
        assert can_read(slack, "UANA", label)
        slack.team = slack.teams["T2"]
        assert not can_read(slack, "UANA", label)
        assert "0 messages" in words_of(slack.command("UANA", "/lore status"))


def test_the_rest_of_a_long_reply_waits_behind_more_until_something_in_it_may_be_gone(slack, monkeypatch):
    lines = [block(Shape.TEXT, f"line {number}.") for number in range(120)]
    long = ChatCommand("long", "A long reply", lambda _: Reply(lines))
    monkeypatch.setattr(invocation, "CHAT_COMMANDS", (*chat.CHAT_COMMANDS, long))
    ts = slack.say("UBO", "soon deleted")
    pages = [slack.command("UBO", "/lore long")]
    while "More" in buttons_of(pages[-1]):
        pages.append(slack.press("UBO", pages[-1], "More"))
    assert "\n".join(map(words_of, pages)) == Reply(lines).text

    assert "out of date" in words_of(slack.press("UANA", pages[0], "More"))
    slack.delete(ts)
    assert "out of date" in words_of(slack.press("UBO", pages[0], "More"))


def test_a_notice_is_worded_when_sent_and_never_sent_twice(slack, memory, diary):
    label = diary.make_fact(slack.say("UBO", RETENTION, "CLEADS"))
    eventually(lambda: len(slack.posts) == 3)
    slack.team.members["CLEADS"].remove("UANA")
    slack.fail("chat.postMessage", 429)
    with memory.store.write() as connection:
        for person in ("UANA", "UBO", "UBO"):
            outbox.queue(connection, outbox.Notice(person, "why", label, diary.person(person).id))
    (sent,) = eventually(lambda: slack.posts_in("UBO"))
    assert "90 days" in words_of(sent) and not slack.posts_in("UANA")


def test_names_and_the_rate_limit_are_settings(slack_server, running, memory):
    limited = memory.settings.chat.model_copy(update={"recall_command": "ask", "commands_per_minute": 2})
    memory.settings = memory.settings.model_copy(update={"chat": limited})
    with running():
        assert "/ask QUESTION" in words_of(slack_server.command("UBO", "/lore help"))
        assert "Use: /ask QUESTION" in words_of(slack_server.command("UBO", "/ask"))
        assert "more than 2 commands" in words_of(slack_server.command("UBO", "/lore help"))
        assert "For admins" in words_of(slack_server.command("UCY", "/lore help"))
