"""Signs in to Discord, and names its failures."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord
from discord.http import Route

from bot.live.platform import NotSentError, PlatformError
from config.discord import DiscordSettings

INTENTS = discord.Intents(
    guilds=True, guild_messages=True, guild_reactions=True, message_content=True, members=True
)
PERMISSIONS = discord.Permissions(
    view_channel=True,
    read_message_history=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    embed_links=True,
)
INTENTS_FIX = "In the Developer Portal, under Bot, turn on Server Members Intent and Message Content Intent."


class RefusedError(PlatformError):
    pass


@contextmanager
def named_errors() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise RefusedError("Discord refused the token in TEAMLORE_DISCORD_TOKEN.") from None
    except discord.PrivilegedIntentsRequired:
        raise RefusedError(f"Discord refused the bot's intents. {INTENTS_FIX}") from None
    except discord.HTTPException as error:
        failure = (
            NotSentError if error.status == 429 else RefusedError if error.status < 500 else PlatformError
        )
        raise failure(f"Discord refused a request: HTTP {error.status}, code {error.code}.") from None
    except (aiohttp.ClientError, OSError, discord.GatewayNotFound, discord.ConnectionClosed) as error:
        failure = NotSentError if isinstance(error, aiohttp.ClientConnectorError) else PlatformError
        raise failure(f"Discord could not be reached ({type(error).__name__}).") from None


async def sign_in(client: discord.Client, settings: DiscordSettings) -> discord.AppInfo:
    assert settings.token is not None
    # discord.py takes its addresses from class attributes only.
    Route.BASE = str(settings.api_url).rstrip("/")
    await client.login(settings.token.get_secret_value())
    assert client.application is not None
    return client.application


def invite_url(application_id: int) -> str:
    return discord.utils.oauth_url(
        application_id, permissions=PERMISSIONS, scopes=("bot", "applications.commands")
    )
