import json

from bot.live.bots import check_platforms
from config.slack import SCOPES
from tests.support.discord_api import APPLICATION
from tests.support.discord_guild import VIEW


def faults():
    return {finding.subject: finding.detail for finding in check_platforms() if finding.fix}


def test_the_manifest_follows_the_settings(cli, monkeypatch):
    monkeypatch.setenv("TEAMLORE_CHAT_RECAP_COMMAND", "catchup")
    manifest = json.loads(cli("setup", "slack").stdout)
    assert [command["command"] for command in manifest["features"]["slash_commands"]] == [
        "/recall",
        "/catchup",
        "/lore",
    ]
    assert (
        manifest["oauth_config"]["scopes"]["bot"] == list(SCOPES)
        and manifest["settings"]["socket_mode_enabled"]
    )
    over_http = json.loads(cli("setup", "slack", "--url", "https://example.org/slack/events").stdout)[
        "settings"
    ]
    assert over_http["interactivity"]["request_url"] and not over_http["socket_mode_enabled"]


def test_the_invite_link_is_for_the_tokens_application(cli, discord_server):
    assert f"client_id={APPLICATION}" in cli("setup", "discord").stdout


def test_each_slack_fault_is_named(slack_server, monkeypatch):
    assert faults() == {}
    slack_server.team.scopes.remove("groups:read")
    monkeypatch.setenv("TEAMLORE_SLACK_APP_TOKEN", "stale")
    found = faults()
    assert "groups:read" in found["Slack scopes"] and "invalid_auth" in found["Slack app token"]
    monkeypatch.delenv("TEAMLORE_SLACK_BOT_TOKEN")
    assert "TEAMLORE_SLACK_BOT_TOKEN" in faults()["Slack"]


def test_each_discord_fault_is_named(discord_server, monkeypatch):
    assert faults() == {}
    discord_server.application_flags = 1 << 15
    discord_server.guild.roles[discord_server.guild.id] = VIEW
    found = faults()
    assert (
        found["Discord intents"] == "Off: Message Content."
        and "read message history" in found["Discord server Acme"]
    )
    monkeypatch.setenv("TEAMLORE_DISCORD_TOKEN", "stale")
    assert list(faults()) == ["Discord token"]
