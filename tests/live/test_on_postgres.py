import pytest

from tests.support.loopback import eventually
from tests.support.slack_rules import words_of


@pytest.fixture
def database(postgres, monkeypatch, home):
    monkeypatch.setenv("TEAMLORE_DATABASE_URL", postgres.new_database())


def test_capture_catch_up_uploads_and_controls_work_on_postgres(slack_server, running, diary):
    slack = slack_server
    parent = slack.team.write("UBO", "from history \0 \ud800")["ts"]
    reply = slack.team.write("UCY", "a reply", thread_ts=parent)["ts"]
    with running():
        assert list(diary.texts()) == [parent, reply]
        file = slack.host("call.vtt", b"WEBVTT\n\n00:00:01.000 --> 00:00:05.000\nAna Ruiz: We ship in May.\n")
        upload = slack.say("UBO", "", subtype="file_share", files=[file])
        eventually(lambda: slack.posts_in("CGENERAL", upload))
        for typed in ("pause", "resume", "local-only", "status", "why \0", "uploaded 99999999999999999999"):
            assert "store could not" not in words_of(slack.command("UANA", f"/lore {typed}"))
        slack.press("UANA", slack.command("UANA", "/lore purge"), "Erase this channel")
        assert diary.texts() == {}
