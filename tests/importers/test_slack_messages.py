import pytest

from bot.slack.markup import Names, plain_text
from bot.slack.messages import message_events
from bot.slack.payloads import SlackMessage
from memory.diary.events import Deleted

NAMES = Names({"U1": "Ana Ruiz"}, {"C1": "ops"})


def events(**raw):
    return message_events(SlackMessage.model_validate(raw), "C1", NAMES)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<@U1|old> <@U2|bo> <@U3>", "@Ana Ruiz @bo @U3"),
        ("<!here> <!subteam^S1|@oncall> <!date^1^{date}|Jan 1>", "@here @oncall Jan 1"),
        ("<https://a.example/?x=1&amp;y=2|the plan>", "the plan (https://a.example/?x=1&y=2)"),
        ("<http://a.example|a.example> <mailto:a@b.example|a@b.example>", "a.example a@b.example"),
        ("&gt; &lt;@U1&gt; &amp;lt; &copy;", "> <@U1> &lt; &copy;"),
    ],
)
def test_markup_reads_as_it_does_in_slack(markup, text):
    assert plain_text(markup, NAMES) == text


@pytest.mark.parametrize(
    "edit",
    [
        {"message": {"ts": "10.1", "user": "U1", "text": "90", "edited": {"ts": "20.0"}}},
        {"user": "U1", "text": "90", "original": {"ts": "10.1", "text": "30"}},
        {"user": "U1", "text": "90", "original_ts": "10.1"},
    ],
)
def test_an_edit_is_the_same_message_later(edit):
    (posted,) = events(subtype="message_changed", ts="20.0", **edit)
    assert (posted.source_id, posted.text, posted.is_automatic) == ("10.1", "90", False)
    assert posted.edited_at.timestamp() == 20


@pytest.mark.parametrize(
    "deletion",
    [
        {"subtype": "message_deleted", "deleted_ts": "10.1"},
        {"subtype": "message_deleted", "original": {"ts": "10.1"}},
        {"subtype": "message_changed", "message": {"subtype": "tombstone", "ts": "10.1"}},
    ],
)
def test_a_deletion_names_its_target(deletion):
    (deleted,) = events(ts="20.0", **deletion)
    assert (type(deleted), deleted.source_id) == (Deleted, "10.1")


def test_a_shared_message_is_a_quotation():
    (posted,) = events(
        ts="1.0", user="U1", text="fyi", attachments=[{"is_share": True, "text": "use v3\nnow"}]
    )
    assert posted.text == "fyi\n> use v3\n> now"


def test_blocks_stand_in_for_missing_text():
    section = {
        "type": "rich_text_section",
        "elements": [{"type": "user", "user_id": "U1"}, {"text": " is on"}],
    }
    blocks = [{"type": "header", "text": {"text": "Rota"}}, {"type": "rich_text", "elements": [section]}]
    (posted,) = events(ts="1.0", user="U2", bot_id="B1", blocks=blocks)
    assert (posted.text, posted.is_automatic) == ("Rota\n@Ana Ruiz is on", True)
