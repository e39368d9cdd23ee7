"""Checks Slack's tokens and scopes for `teamlore doctor`."""

from collections.abc import Iterator

from bot.commands.diagnoses import Diagnosis
from bot.commands.wording import counted
from bot.live.platform import PlatformError
from bot.slack.api import RefusedError, SlackApi
from bot.slack.running import missing_setting
from bot.slack.team import CHANNEL_TYPES
from config.slack import SCOPES, SlackSettings

_NETWORK = "Check this machine's network, and TEAMLORE_SLACK_API_URL if it is set."


def check_slack(settings: SlackSettings) -> Iterator[Diagnosis]:
    if missing := missing_setting(settings):
        yield Diagnosis("Slack", f"{missing} is not set.", "`teamlore setup slack` says where to find it.")
    for token in settings.bot_tokens:
        try:
            yield from _check_bot(SlackApi(settings, token))
        except PlatformError as error:
            fix = (
                "Copy the Bot User OAuth Token (xoxb-) from OAuth & Permissions to TEAMLORE_SLACK_BOT_TOKEN."
            )
            yield Diagnosis(
                "Slack bot token", str(error), fix if isinstance(error, RefusedError) else _NETWORK
            )
    for token in settings.app_tokens:
        try:
            SlackApi(settings, token).call("apps.connections.open", is_urgent=True)
            yield Diagnosis("Slack app token", "Socket Mode is available.")
        except PlatformError as error:
            fix = "Put an App-Level Token (xapp-) with connections:write in TEAMLORE_SLACK_APP_TOKEN."
            yield Diagnosis(
                "Slack app token", str(error), fix if isinstance(error, RefusedError) else _NETWORK
            )


def _check_bot(api: SlackApi) -> Iterator[Diagnosis]:
    identity = api.call("auth.test", is_urgent=True)
    if not identity.get("bot_id"):
        raise RefusedError("the token", "it is a person's, not a bot's")
    yield Diagnosis("Slack bot token", f"Signed in to {identity['team']} as {identity['user']}.")
    headers = {name.lower(): value for name, value in identity.headers.items()}
    granted = {scope.strip() for scope in headers.get("x-oauth-scopes", "").split(",")}
    if lacking := [f"{scope} (to {use})" for scope, use in SCOPES.items() if scope not in granted]:
        fix = "Add them under OAuth & Permissions, then reinstall the app."
        yield Diagnosis("Slack scopes", f"Missing: {', '.join(lacking)}.", fix)
        return
    yield Diagnosis("Slack scopes", "All granted.")
    joined = api.listed("users.conversations", "channels", types=CHANNEL_TYPES, is_urgent=True)
    invite = f"Type /invite @{identity['user']} in each channel to remember."
    yield Diagnosis(
        "Slack channels", f"The bot is in {counted(len(joined), 'channel')}.", None if joined else invite
    )
