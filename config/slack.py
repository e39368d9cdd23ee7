"""The Slack bot's settings, and what its app needs from Slack."""

from pydantic import Field, HttpUrl, SecretStr
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup

SCOPES = {
    "app_mentions:read": "answer mentions",
    "channels:history": "record the public channels that it is invited to",
    "channels:read": "know who is in them",
    "chat:write": "answer in threads, and send notices",
    "commands": "offer its slash commands",
    "files:read": "import uploaded transcripts",
    "groups:history": "record the private channels that it is invited to",
    "groups:read": "know who is in them",
    "reactions:read": "count reactions as assent",
    "users:read": "know names, guests and admins",
}
EVENTS = (
    "app_mention",
    "app_uninstalled",
    "channel_deleted",
    "channel_id_changed",
    "channel_left",
    "channel_rename",
    "channel_shared",
    "channel_unshared",
    "file_deleted",
    "group_deleted",
    "group_left",
    "group_rename",
    "member_joined_channel",
    "member_left_channel",
    "message.channels",
    "message.groups",
    "reaction_added",
    "reaction_removed",
    "team_join",
    "user_change",
)


class SlackSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_SLACK_")

    bot_token: SecretStr | None = None
    """The bot token (xoxb-). For several workspaces, one each, separated by commas."""
    app_token: SecretStr | None = None
    """The app-level token (xapp-), for Socket Mode. For several apps, one each, separated by commas."""
    signing_secret: SecretStr | None = None
    """With this and no app token, Slack's requests are received over HTTP."""
    host: str = "127.0.0.1"
    """The address to listen on for HTTP, behind your own TLS proxy."""
    port: int = Field(default=3000, ge=0, le=65535)
    """The port to listen on for HTTP."""
    api_url: HttpUrl = HttpUrl("https://slack.com/api/")
    """Slack's Web API."""
    files_url: HttpUrl = HttpUrl("https://files.slack.com/")
    """Uploads are downloaded only from this host or the API's."""

    @property
    def bot_tokens(self) -> list[str]:
        return _split(self.bot_token)

    @property
    def app_tokens(self) -> list[str]:
        return _split(self.app_token)

    @property
    def is_wanted(self) -> bool:
        return bool(self.bot_token or self.app_token or self.signing_secret)


def _split(tokens: SecretStr | None) -> list[str]:
    return tokens.get_secret_value().replace(",", " ").split() if tokens else []
