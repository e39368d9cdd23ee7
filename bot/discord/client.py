"""The discord.py client, which hands each event to the server that it is from."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import discord
from sqlalchemy.exc import SQLAlchemyError

from bot.discord.api import INTENTS
from bot.discord.embeds import ButtonIds
from bot.discord.events import DiscordEvents
from bot.discord.interactions import Component, DiscordInteractions
from bot.discord.server import DiscordServer
from bot.live.capture import RETRY_SECONDS, Capture
from bot.live.event_loop import EventLoop
from bot.live.failures import log_failure
from bot.live.workspace import LiveWorkspace
from config.discord import DiscordSettings
from memory.bootstrap import Memory


@dataclass(frozen=True, slots=True)
class Joined:
    server: DiscordServer
    live: LiveWorkspace
    events: DiscordEvents
    interactions: DiscordInteractions


class TeamloreClient(discord.Client):
    """It listens to raw events: the others fire only for messages that discord.py happens to remember."""

    def __init__(
        self, memory: Memory, settings: DiscordSettings, capture: Capture, loop: EventLoop, commands: Executor
    ) -> None:
        super().__init__(
            intents=INTENTS,
            max_messages=None,
            allowed_mentions=discord.AllowedMentions.none(),
            guild_ready_timeout=0.5,
        )
        self._memory, self._settings, self._capture = memory, settings, capture
        self._event_loop, self._commands = loop, commands
        self._button_ids = ButtonIds()
        self._joining = asyncio.Lock()
        self.joined: dict[int, Joined] = {}
        self.is_connected = False
        # discord.py gives up its whole session over one event that it cannot parse.
        parsers = self._connection.parsers
        parsers.update({name: partial(self._parse, name, parse) for name, parse in parsers.items()})

    async def on_connect(self) -> None:
        """A new session, unlike a resumed one, replays nothing that was missed."""
        self.is_connected = True
        for joined in self.joined.values():
            joined.server.access.set_ready(False)

    async def on_resumed(self) -> None:
        self.is_connected = True

    async def on_disconnect(self) -> None:
        self.is_connected = False

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if joined := await self._join(guild.id):
            joined.server.access.set_ready(True)
            joined.live.roster.after_gap()

    on_guild_join = on_guild_available

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        if joined := self.joined.pop(guild.id, None):
            joined.live.stop()
            await asyncio.to_thread(joined.live.join)
            joined.live.hide_everything()

    async def on_message(self, message: discord.Message) -> None:
        if message.guild and (joined := await self._join(message.guild.id)):
            await joined.events.posted(message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        # A link preview may come alone, with no author or text.
        if "author" in event.data and (joined := await self._join(event.guild_id)):
            await joined.events.changed(event.message)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        if joined := await self._join(event.guild_id):
            await joined.events.deleted(event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        if joined := await self._join(event.guild_id):
            await joined.events.deleted(event.channel_id, event.message_ids)

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        if joined := await self._join(event.guild_id):
            await joined.events.reacted(event)

    on_raw_reaction_remove = on_raw_reaction_add

    async def on_guild_channel_create(self, channel: discord.abc.GuildChannel) -> None:
        if joined := await self._join(channel.guild.id):
            joined.events.permissions_changed(channel.id)

    async def on_guild_channel_update(self, _before: object, channel: discord.abc.GuildChannel) -> None:
        await self.on_guild_channel_create(channel)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        if joined := await self._join(channel.guild.id):
            joined.events.channel_deleted(channel.id)

    async def on_guild_update(self, _before: object, guild: discord.Guild) -> None:
        if joined := await self._join(guild.id):
            joined.events.permissions_changed()

    async def on_guild_role_update(self, before: discord.Role, role: discord.Role) -> None:
        if before.permissions != role.permissions:
            await self.on_guild_update(None, role.guild)

    async def on_guild_role_delete(self, role: discord.Role) -> None:
        await self.on_guild_update(None, role.guild)

    async def on_member_join(self, member: discord.Member) -> None:
        if joined := await self._join(member.guild.id):
            joined.events.member_changed(member.id)

    async def on_member_update(self, _before: object, member: discord.Member) -> None:
        await self.on_member_join(member)

    async def on_raw_member_remove(self, event: discord.RawMemberRemoveEvent) -> None:
        if joined := await self._join(event.guild_id):
            joined.live.roster.refresh(person=str(event.user.id))

    async def on_thread_create(self, thread: discord.Thread) -> None:
        if joined := await self._join(thread.guild.id):
            joined.events.thread_changed(thread)

    on_thread_join = on_thread_remove = on_thread_create

    async def on_thread_update(self, _before: object, thread: discord.Thread) -> None:
        await self.on_thread_create(thread)

    async def on_thread_member_join(self, member: discord.ThreadMember) -> None:
        await self.on_thread_create(member.thread)

    async def on_raw_thread_member_remove(self, event: discord.RawThreadMembersUpdate) -> None:
        if joined := await self._join(event.guild_id):
            joined.events.left_thread(
                event.thread_id, list(map(str, event.data.get("removed_member_ids", ())))
            )

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        if joined := await self._join(event.guild_id):
            joined.events.thread_deleted(event)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        kind = interaction.type
        pressed = self._button_ids.decode(Component.model_validate(interaction.data or {}).custom_id)
        joined = await self._join(interaction.guild_id or (pressed.guild_id if pressed else None))
        if joined and kind is discord.InteractionType.autocomplete:
            await joined.interactions.autocomplete(interaction)
        elif joined and kind is discord.InteractionType.application_command:
            await joined.interactions.command(interaction)
        elif joined and pressed:
            await joined.events.wait_for_closures()
            await joined.interactions.press(interaction, pressed, self._button_ids)
        else:
            await interaction.response.send_message("Run the command again, in a server.", ephemeral=True)

    async def on_error(self, event_method: str, /, *args: Any, **kwargs: Any) -> None:
        if error := sys.exception():
            log_failure(f"handle Discord's {event_method.removeprefix('on_')}", error)
        if event_method.startswith(("on_message", "on_raw_message", "on_raw_bulk_message")):
            self._catch_up()

    def _parse(self, name: str, parse: Callable[[Any], None], data: Any) -> None:
        try:
            parse(data)
        except Exception as error:
            log_failure(f"read Discord's {name}", error)
            if name == "MESSAGE_CREATE":
                self._catch_up()

    def _catch_up(self) -> None:
        for joined in self.joined.values():
            joined.live.roster.after_gap()

    async def _join(self, guild_id: int | None) -> Joined | None:
        """None for a direct message, and for a server that the bot is not in."""
        if guild_id in self.joined:
            return self.joined[guild_id]
        async with self._joining:
            while (
                (guild := self.get_guild(guild_id or 0))
                and not guild.unavailable
                and guild.id not in self.joined
            ):
                try:
                    self.joined[guild.id] = await self._set_up(guild)
                except SQLAlchemyError as error:
                    log_failure("start recording a Discord server", error)
                    await asyncio.sleep(RETRY_SECONDS)
        return self.joined.get(guild_id or 0)

    async def _set_up(self, guild: discord.Guild) -> Joined:
        memory, loop, commands = self._memory, self._event_loop, self._commands
        server = DiscordServer(self, guild, loop, self._settings, self._button_ids)
        live = await asyncio.to_thread(LiveWorkspace, memory, server, self._capture)
        interactions = DiscordInteractions(server, live.dispatcher, memory.settings.chat, loop, commands)
        return Joined(server, live, DiscordEvents(server, live, commands), interactions)
