"""One Discord server, as the live bot needs it. Each method crosses to the event loop and waits."""

from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any

import discord

from bot.commands.reply import Block
from bot.discord import embeds
from bot.discord.access import ServerAccess
from bot.discord.api import named_errors
from bot.discord.history import read_page
from bot.discord.messages import question_in
from bot.discord.permissions import is_open, is_recorded, person_info
from bot.live.event_loop import EventLoop, Result
from bot.live.platform import EARLIER_MESSAGES, Page, Place
from bot.live.uploads import download
from config.discord import DiscordSettings
from memory.capture.membership import Rights
from memory.capture.scans import Scan
from memory.diary.events import ChannelInfo, PersonInfo, Platform, WorkspaceInfo

THREAD_NAME = "teamlore"


class DiscordServer:
    def __init__(
        self,
        client: discord.Client,
        guild: discord.Guild,
        loop: EventLoop,
        settings: DiscordSettings,
        button_ids: embeds.ButtonIds,
    ) -> None:
        self._client, self._loop, self._settings, self._button_ids = client, loop, settings, button_ids
        self.id = guild.id
        self.workspace = WorkspaceInfo(Platform.DISCORD, str(guild.id), guild.name)
        self.access = ServerAccess(client, guild.id)

    def people(self) -> list[PersonInfo]:
        async def members() -> list[PersonInfo]:
            return [person_info(member) for member in (await self.access.ready_guild()).members]

        return self._run(members())

    def person(self, person: str) -> PersonInfo:
        return self.rights(person).person

    def rights(self, person: str) -> Rights:
        async def look() -> Rights:
            member = (await self.access.ready_guild()).get_member(int(person))
            return self.access.rights(member or await self._client.fetch_user(int(person)))

        return self._run(look())

    def channels(self) -> list[str]:
        return self._run(self.access.channels())

    def open_channels(self) -> set[str]:
        async def look() -> set[str]:
            listed = (await self.access.ready_guild()).channels
            return {str(channel.id) for channel in listed if is_recorded(channel) and is_open(channel)}

        return self._run(look())

    def channel(self, channel: str) -> ChannelInfo | None:
        return self._run(self.access.describe(int(channel)))

    def history(self, scan: Scan) -> Page:
        return self._run(read_page(self.access, scan))

    def earlier(self, place: Place, before: str) -> dict[str, str]:
        return self._run(self._earlier(place, int(before)))

    def download(self, url: str) -> bytes:
        return download(url, (self._settings.files_url, self._settings.api_url))

    def fitting(self, blocks: Sequence[Block]) -> int:
        return embeds.fitting(blocks)

    def post(self, place: Place, blocks: Sequence[Block]) -> None:
        self._run(self._post(place, blocks))

    def message(self, person: str, blocks: Sequence[Block]) -> None:
        async def send() -> None:
            conversation = await self._client.create_dm(discord.Object(int(person)))
            await conversation.send(**self.rendered(blocks))

        self._run(send())

    def rendered(self, blocks: Sequence[Block]) -> dict[str, Any]:
        return embeds.message(blocks, self.id, self._button_ids)

    async def _earlier(self, place: Place, before: int) -> dict[str, str]:
        thread = await self.access.find(int(place.thread or place.channel))
        if not isinstance(thread, discord.Thread):
            return {}
        recent = [m async for m in thread.history(limit=EARLIER_MESSAGES * 2, before=discord.Object(before))]
        # A thread's first entry only points to the message that it grew from.
        originals = (m.reference.resolved if m.is_system() and m.reference else m for m in reversed(recent))
        said = [m for m in originals if isinstance(m, discord.Message) and m.content and not m.author.bot]
        return {str(m.id): question_in(m, self.access.guild) for m in said[-EARLIER_MESSAGES:]}

    async def _post(self, place: Place, blocks: Sequence[Block]) -> None:
        channel = await self.access.find(int(place.channel))
        thread = await self._thread(channel, int(place.thread)) if place.thread else None
        if thread:
            await thread.send(**self.rendered(blocks))
        elif channel is None or isinstance(channel, discord.ForumChannel):
            return  # a forum has nowhere to post but its threads
        elif place.thread:
            answered = discord.MessageReference(
                message_id=int(place.thread), channel_id=channel.id, fail_if_not_exists=False
            )
            await channel.send(reference=answered, **self.rendered(blocks))
        elif not (isinstance(channel, discord.Thread) and channel.archived):  # posting would reopen it
            await channel.send(**self.rendered(blocks))

    async def _thread(self, channel: object, first_message: int) -> discord.Thread | None:
        """A thread has the id of the message that it grew from. None where the bot cannot start one."""
        if isinstance(found := await self.access.find(first_message), discord.Thread):
            return found
        if isinstance(channel, discord.TextChannel):
            with suppress(discord.HTTPException):
                started = await channel.get_partial_message(first_message).create_thread(name=THREAD_NAME)
                self.access.remember(started)
                return started
        return None

    def _run(self, work: Coroutine[Any, Any, Result]) -> Result:
        with named_errors():
            return self._loop.run(work)
