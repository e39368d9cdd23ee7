from sqlalchemy import select

from bot.commands.chat import CHAT_COMMANDS
from bot.commands.reply import say
from memory.capture.tables import pauses
from memory.facts.tables import facts
from memory.facts.vocabulary import Status
from tests.support.loopback import eventually
from tests.support.slack_rules import buttons_of, words_of
from workers.drain import drain

RETENTION = "We decided to keep audit logs for 90 days."
QUESTION = "/recall how long do we keep audit logs?"


def test_a_message_becomes_an_answer_with_its_proof_and_can_be_invalidated(slack, memory, diary):
    ts = slack.say("UBO", RETENTION)
    label = diary.make_fact(ts)
    drain(memory)

    answer = slack.command("UCY", QUESTION)
    assert "90 days" in words_of(answer)
    assert f"<https://acme.slack.com/archives/CGENERAL/p{ts.replace('.', '')}|" in words_of(answer)
    assert {"Why", "Wrong", "Share"} <= buttons_of(answer).keys()
    assert "History" in words_of(slack.press("UCY", answer, "Why"))

    assert "Only an admin" in words_of(slack.command("UCY", f"/lore invalidate {label} it is 30"))
    assert "Invalidated" in words_of(slack.command("UANA", f"/lore invalidate {label} it is 30"))
    assert diary.rows(select(facts.c.status)) == [(Status.INVALIDATED,)]


def test_wrong_from_a_member_goes_to_the_admins_who_can_read_the_fact(slack, diary):
    slack.team.add_user("UDEE", "Dee Admin", is_admin=True)
    slack.command("UDEE", "/lore status")
    slack.team.members["CLEADS"].add("UCY")
    label = diary.make_fact(slack.say("UBO", RETENTION, "CLEADS"))
    shown = slack.command("UCY", f"/lore why {label}")

    assert "reported" in words_of(slack.press("UCY", shown, "Wrong", answer="Legal said <!here> 30"))
    assert diary.rows(select(facts.c.status)) == [(Status.ACTIVE,)]
    (notice,) = eventually(lambda: slack.posts_in("UANA"))
    assert "Legal said &lt;!here&gt; 30" in words_of(notice)

    assert "Invalidated" in words_of(slack.press("UANA", notice, "Invalidate", channel="DANA"))
    assert not slack.posts_in("UDEE")


def test_wrong_on_ones_own_words_takes_effect(slack, diary):
    shown = slack.command("UBO", f"/lore why {diary.make_fact(slack.say('UBO', RETENTION))}")
    assert "Invalidated" in words_of(slack.press("UBO", shown, "Wrong", answer="I misspoke"))


def test_share_posts_only_what_the_whole_channel_may_read(slack, memory, diary):
    diary.make_fact(slack.say("UBO", RETENTION))
    drain(memory)
    answer = slack.command("UBO", QUESTION)

    assert "not shared" in words_of(slack.press("UBO", answer, "Share", channel="CSUPPORT"))
    assert words_of(slack.press("UBO", answer, "Share", channel="CLEADS")) == "Shared."
    (shared,) = [post for post in slack.posts if "90 days" in words_of(post)]
    assert shared["channel"] == "CLEADS" and "Shared by Bo Lindqvist" in words_of(shared)


def test_a_mention_is_answered_once_in_its_thread_and_neither_side_is_recorded(slack, memory, diary):
    diary.make_fact(said := slack.say("UBO", RETENTION))
    drain(memory)
    ts = slack.say("UCY", "<@UBOT> how long do we keep audit logs?")
    slack.push(slack.team.messages["CGENERAL"][ts] | {"type": "app_mention", "channel": "CGENERAL"})
    assert "90 days" in words_of(eventually(lambda: slack.posts_in("CGENERAL", ts))[0])

    slack.say("UCY", "<@UBOT> and who decided that?", thread_ts=ts)
    eventually(lambda: len(slack.posts_in("CGENERAL", ts)) > 1 and not slack.unacked)
    assert len(slack.posts_in("CGENERAL", ts)) == 2
    assert list(diary.texts()) == [said]


def test_a_mention_takes_no_context_from_what_was_said_off_the_record(slack, monkeypatch):
    asked = []
    monkeypatch.setattr("bot.live.dispatch.ask", lambda _, question: asked.append(question) or say("Noted."))
    ts = slack.say("UBO", "on the record")
    slack.command("UANA", "/lore pause")
    slack.say("UBO", "off the record", thread_ts=ts)
    eventually(lambda: not slack.unacked)
    slack.command("UANA", "/lore resume")
    slack.say("UCY", "<@UBOT> why is that?", thread_ts=ts)
    assert eventually(lambda: asked)[0].earlier == ("on the record",)


def test_quoted_words_ping_nobody(slack, diary):
    label = diary.make_fact(
        slack.say("UBO", "Tell <!channel> &amp; <@UANA> that &lt;!everyone&gt; is *banned*")
    )
    shown = words_of(slack.command("UCY", f"/lore why {label}"))
    assert "@channel &amp; @Ana Ruiz that &lt;!everyone&gt;" in shown
    assert " *banned*" not in shown


def test_every_listed_command_answers_and_mistakes_get_one_clear_line(slack):
    listed = [command for command in CHAT_COMMANDS if command.is_listed]
    helped = words_of(slack.command("UANA", "/lore"))
    for command in listed:
        assert f"{command.summary[:20]}" in helped
        typed = " ".join(["/lore", command.name, *("F1" for _ in command.parameters)])
        assert "fault" not in words_of(slack.command("UANA", typed)), typed
    assert "Did you mean status?" in words_of(slack.command("UBO", "/lore staus"))
    assert "Use: /lore invalidate ID REASON" in words_of(slack.command("UBO", "/lore invalidate F1"))
    assert "Use: /recall QUESTION" in words_of(slack.command("UBO", "/recall"))
    assert "at most 4,000" in words_of(slack.command("UBO", "/recall " + "x" * 5000))


def test_what_is_said_during_a_pause_never_comes_in(slack_server, running, diary):
    slack = slack_server
    with running():
        assert "Only an admin" in words_of(slack.command("UCY", "/lore pause"))
        assert not diary.count(pauses)
        earlier = slack.say("UBO", "before the pause")
        slack.command("UANA", "/lore pause")
        slack.edit(earlier, "off the record, in an edit")
        slack.say("UBO", "off the record, and heard")
        slack.team.write("UBO", "off the record, and missed")
        eventually(
            lambda: (
                "paused" in words_of(slack.posts_in("CGENERAL")[-1]) if slack.posts_in("CGENERAL") else False
            )
        )
        slack.command("UANA", "/lore resume")
    slack.team.write("UBO", "on the record")
    with running():
        assert list(diary.texts().values()) == ["on the record"]


def test_purge_and_forget_me_wait_for_their_buttons_and_outlast_a_catch_up(slack_server, running, diary):
    slack = slack_server
    with running():
        slack.say("UBO", "in support", "CSUPPORT")
        slack.say("UCY", "by Cy")
        kept = slack.say("UBO", "by Bo")
        assert "Only an admin" in words_of(slack.command("UBO", "/lore purge", "CSUPPORT"))
        purge, forget = (
            slack.command("UANA", "/lore purge", "CSUPPORT"),
            slack.command("UCY", "/lore forget-me"),
        )
        assert "Only an admin" in words_of(slack.press("UBO", purge, "Erase this channel", "CSUPPORT"))
        assert "someone else" in words_of(slack.press("UBO", forget, "Erase my messages"))
        assert len(diary.texts()) == 3
        assert "Erased 1 message" in words_of(slack.press("UANA", purge, "Erase this channel", "CSUPPORT"))
        assert "Erased 1 message" in words_of(slack.press("UCY", forget, "Erase my messages"))
    with running():
        assert list(diary.texts()) == [kept]


def test_a_channels_creator_may_keep_it_local(slack_server, running, diary):
    slack_server.team.channels["CGENERAL"]["creator"] = "UCY"
    with running():
        assert "Only an admin" in words_of(slack_server.command("UBO", "/lore local-only"))
        slack_server.command("UCY", "/lore local-only")
        assert diary.channel("CGENERAL").is_local_only
        slack_server.command("UCY", "/lore local-only off")
        assert not diary.channel("CGENERAL").is_local_only
