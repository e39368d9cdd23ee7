"""Checks Discord's token, intents and permissions for `teamlore doctor`."""

import asyncio
from collections.abc import Iterator, Sequence

import discord

from bot.commands.diagnoses import Diagnosis
from bot.discord.api import INTENTS, INTENTS_FIX, PERMISSIONS, RefusedError, invite_url, named_errors, sign_in
from bot.live.platform import PlatformError
from config.discord import DiscordSettings


def check_discord(settings: DiscordSettings) -> list[Diagnosis]:
    try:
        application, guilds = describe_application(settings)
    except RefusedError as error:
        return [Diagnosis("Discord token", str(error), "Reset the token under Bot in the Developer Portal.")]
    except PlatformError as error:
        fix = "Check this machine's network, and TEAMLORE_DISCORD_API_URL if it is set."
        return [Diagnosis("Discord", str(error), fix)]
    return list(_diagnoses(application, guilds))


def describe_application(settings: DiscordSettings) -> tuple[discord.AppInfo, list[tuple[str, int]]]:
    """With the name of each server that the bot is in, and its permissions there."""

    async def look() -> tuple[discord.AppInfo, list[tuple[str, int]]]:
        async with discord.Client(intents=INTENTS) as client:
            application = await sign_in(client, settings)
            guilds = await client.http.get_guilds(200)
            return application, [(guild["name"], int(guild.get("permissions", 0))) for guild in guilds]

    with named_errors():
        return asyncio.run(look())


def _diagnoses(application: discord.AppInfo, guilds: Sequence[tuple[str, int]]) -> Iterator[Diagnosis]:
    yield Diagnosis("Discord token", f"Signed in as {application.name}.")
    flags = application.flags
    granted = {
        "Server Members": flags.gateway_guild_members or flags.gateway_guild_members_limited,
        "Message Content": flags.gateway_message_content or flags.gateway_message_content_limited,
    }
    if off := [name for name, is_on in granted.items() if not is_on]:
        yield Diagnosis("Discord intents", f"Off: {', '.join(off)}.", INTENTS_FIX)
    else:
        yield Diagnosis("Discord intents", "Both are on.")
    if application.interactions_endpoint_url:
        fix = "Clear Interactions Endpoint URL under General Information."
        yield Diagnosis("Discord commands", "They are sent to a URL, and not to the bot.", fix)
    if application.bot_public:
        fix = "Turn off Public Bot under Bot."
        yield Diagnosis("Discord invitations", "Anyone can add this bot to a server of their own.", fix)
    invite = f"Open {invite_url(application.id)}"
    if not guilds:
        yield Diagnosis("Discord servers", "The bot is in none.", invite)
    for name, value in guilds:
        held = discord.Permissions(value)
        lacking = [n.replace("_", " ") for n, is_needed in PERMISSIONS if is_needed and not getattr(held, n)]
        if lacking and not held.administrator:
            yield Diagnosis(f"Discord server {name}", f"Missing permissions: {', '.join(lacking)}.", invite)
        else:
            yield Diagnosis(f"Discord server {name}", "The bot has its permissions.")
