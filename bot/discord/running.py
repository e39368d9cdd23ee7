"""Starts and stops the Discord bot."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Any, cast

import discord
from discord.gateway import DiscordWebSocket
from yarl import URL

from bot.discord.api import named_errors, sign_in
from bot.discord.client import TeamloreClient
from bot.discord.commands import definitions
from bot.live.capture import Capture
from bot.live.event_loop import EventLoop
from bot.live.failures import log_failure
from bot.live.platform import PlatformError
from bot.live.workspace import COMMAND_THREADS
from config.chat import ChatSettings
from config.discord import DiscordSettings
from memory.bootstrap import Memory


@contextmanager
def run_discord(memory: Memory, settings: DiscordSettings, capture: Capture) -> Iterator[Callable[[], bool]]:
    """Yields a test of whether it is connected."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # teamlore joins no calls
    with ExitStack() as running:
        loop = running.enter_context(closing(EventLoop("discord")))
        commands = ThreadPoolExecutor(COMMAND_THREADS, "discord command")
        client = TeamloreClient(memory, settings, capture, loop, commands)
        running.callback(lambda: loop.run(client.close()))
        running.enter_context(commands)
        running.callback(_stop_servers, client)
        with named_errors():
            session = loop.run(_connect(client, settings, memory.settings.chat))
        yield lambda: client.is_connected and not session.done()


async def _connect(
    client: TeamloreClient, settings: DiscordSettings, chat: ChatSettings
) -> asyncio.Task[None]:
    """Returns once Discord has accepted the bot, with the task that keeps it connected."""
    application = await sign_in(client, settings)
    await client.http.bulk_upsert_global_commands(application.id, cast(Any, definitions(chat)))
    _, gateway, _ = await client.http.get_bot_gateway()
    DiscordWebSocket.DEFAULT_GATEWAY = URL(gateway)
    accepted = asyncio.ensure_future(client.wait_for("connect"))
    session = asyncio.create_task(client.connect())
    await asyncio.wait([session, accepted], return_when=asyncio.FIRST_COMPLETED)
    if session.done():
        accepted.cancel()
        # discord.py trips over its own retry when the very first connection fails.
        if not isinstance(session.exception(), AttributeError):
            session.result()
        raise PlatformError("Discord's gateway could not be reached.")
    session.add_done_callback(_report_end)
    return session


def _report_end(session: asyncio.Task[None]) -> None:
    try:
        with named_errors():
            if not session.cancelled():
                session.result()
    except Exception as error:
        log_failure("stay connected to Discord", error)


def _stop_servers(client: TeamloreClient) -> None:
    servers = list(client.joined.values())
    for joined in servers:
        joined.live.stop()
    for joined in servers:
        joined.live.join()
