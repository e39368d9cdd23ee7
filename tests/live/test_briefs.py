"""Recaps, digests and warnings through the real Slack client."""

from datetime import timedelta

from memory.briefs.digests import queue_digests
from memory.briefs.warnings import queue_warnings
from memory.db.columns import now
from tests.support.loopback import eventually
from tests.support.slack_rules import words_of


def test_a_meeting_in_chat_is_recapped_and_a_digest_follows(slack, memory, diary):
    assert "every day" in words_of(slack.command("UCY", "/lore digest daily"))
    slack.command("UBO", "/lore meeting start Weekly sync")
    diary.make_fact(slack.say("UBO", "We decided to keep audit logs for 90 days."))
    ended = slack.command("UBO", "/lore meeting end")

    assert "90 days" in words_of(slack.press("UBO", ended, "Recap"))
    assert "90 days" in words_of(slack.command("UCY", "/recap <#CGENERAL|general>"))
    assert "Nothing was said" in words_of(slack.command("UCY", "/recap"))

    queue_digests(memory, (now() + timedelta(days=2)).replace(hour=20))
    (digest,) = eventually(lambda: slack.posts_in("UCY"))
    assert "90 days" in words_of(digest)
    assert "*Digest:* off" in words_of(slack.press("UCY", digest, "Stop digests", channel="DCY"))


def test_a_plan_that_breaks_a_rule_is_answered_in_its_thread(slack, memory, diary):
    diary.make_fact(slack.say("UANA", "Card numbers must never be written to the logs."))
    slack.command("UANA", "/lore warnings on")
    plan = slack.say("UBO", "i'm going to log the card numbers")
    diary.message(plan)
    queue_warnings(memory)
    (warning,) = eventually(lambda: slack.posts_in("CGENERAL", plan))
    assert "This plan would break" in words_of(warning)
