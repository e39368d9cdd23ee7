"""The Discord bot's settings."""

from pydantic import HttpUrl, SecretStr
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup


class DiscordSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_DISCORD_")

    token: SecretStr | None = None
    """The bot token. One bot serves every server that it is invited to."""
    api_url: HttpUrl = HttpUrl("https://discord.com/api/v10")
    """Discord's HTTP API, which also names the gateway."""
    files_url: HttpUrl = HttpUrl("https://cdn.discordapp.com/")
    """Uploads are downloaded only from this host or the API's."""
