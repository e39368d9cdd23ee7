import pytest
from pydantic import HttpUrl
from sqlalchemy import select

from bot.live import uploads
from memory.access.tables import channels
from memory.capture.tables import uploads as stored_uploads
from memory.diary.tables import meetings
from memory.errors import BadInputError
from tests.support import discord_rules
from tests.support.discord_guild import BO
from tests.support.loopback import eventually
from tests.support.slack_rules import words_of
from tests.support.slack_server import SlackServer

CAPTIONS = b"""WEBVTT

00:00:01.000 --> 00:00:05.000
Ana Ruiz: We will move the launch to the ninth of May.

00:00:06.000 --> 00:00:08.000
Bo Lindqvist: Agreed, I will tell the printers.
"""
SPOKEN = "We will move the launch to the ninth of May."


def upload(slack, name="launch review.vtt", data=CAPTIONS):
    file = slack.host(name, data)
    return slack.say("UBO", "", "CLEADS", subtype="file_share", files=[file]), file["id"]


def test_a_transcript_belongs_to_its_channel_and_goes_with_its_upload(slack, diary):
    slack.command("UANA", "/lore local-only", "CLEADS")
    ts, _ = upload(slack)
    assert "Imported" in words_of(eventually(lambda: slack.posts_in("CLEADS", ts))[0])
    assert diary.rows(select(channels.c.is_local_only).join(meetings)) == [(True,)]
    assert "3 messages" in words_of(slack.command("UBO", "/lore status"))
    assert "0 messages" in words_of(slack.command("UCY", "/lore status"))

    slack.delete(ts, "CLEADS")
    assert diary.texts() == {} and not diary.count(meetings) and not diary.count(stored_uploads)
    assert "launch" not in str(diary.rows(select(channels))).lower()

    _, file_id = upload(slack)
    eventually(lambda: SPOKEN in diary.texts().values())
    slack.push({"type": "file_deleted", "file_id": file_id})
    assert SPOKEN not in diary.texts().values()


def test_only_a_file_that_looks_meant_as_a_transcript_gets_a_refusal(slack, diary):
    log, _ = upload(slack, "build.txt", b"make: nothing to be done")
    slack.fail("file", None, 503)
    broken, _ = upload(slack, "call.vtt", b"WEBVTT\n")
    assert "no speech in it" in words_of(eventually(lambda: slack.posts_in("CLEADS", broken))[0])
    assert not slack.posts_in("CLEADS", log)


def test_a_download_comes_only_from_the_platforms_host_and_within_the_limit(slack_server, monkeypatch):
    ours, token = [HttpUrl(slack_server.url)], {"Authorization": f"Bearer {slack_server.team.token}"}
    with SlackServer() as elsewhere:
        with pytest.raises(BadInputError, match="own host"):
            uploads.download(elsewhere.host("a.vtt", CAPTIONS)["url_private_download"], ours, token)
        assert not elsewhere.calls
    monkeypatch.setattr(uploads, "MAX_TRANSCRIPT_BYTES", 10)
    with pytest.raises(BadInputError, match="at most"):
        uploads.download(slack_server.host("a.vtt", CAPTIONS)["url_private_download"], ours, token)


def test_in_discord_removing_the_attachment_erases_the_transcript(discord, diary):
    said = discord.say(BO, "the call", attachments=[discord.host("launch.vtt", CAPTIONS)])
    assert "Imported" in discord_rules.words_of(eventually(lambda: discord.posts_in(said))[0])
    assert SPOKEN in diary.texts().values()
    discord.guild.messages[discord.guild.general][said]["attachments"] = []
    discord.edit(said, "the call")
    eventually(lambda: list(diary.texts().values()) == ["the call"])
