"""One server's channels and who can read them. It runs on the event loop, which owns discord.py's cache."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

import discord

from bot.discord.permissions import (
    Channel,
    can_read,
    can_read_private_thread,
    grants,
    is_open,
    is_recorded,
    person_info,
)
from bot.live.platform import ChannelDeletedError, PlatformError
from memory.capture.membership import Rights
from memory.diary.events import ChannelInfo, Visibility

READY_SECONDS = 30
UNKNOWN_CHANNEL = 10003


class ServerAccess:
    def __init__(self, client: discord.Client, guild_id: int) -> None:
        self._client, self._guild_id = client, guild_id
        self._is_ready = asyncio.Event()
        self._has_listed_archives = False
        self._open: set[int] = set()
        # discord.py forgets a thread once it is archived.
        self._threads: dict[int, discord.Thread] = {}
        self._thread_members: dict[int, set[str]] = {}

    @property
    def guild(self) -> discord.Guild:
        """Asked for each time, since every new session replaces it."""
        guild = self._client.get_guild(self._guild_id)
        if guild is None or guild.unavailable:
            raise PlatformError("The Discord server is not available.")
        return guild

    def set_ready(self, is_ready: bool) -> None:
        """Until its members have all arrived, nothing can be said about who reads what."""
        if is_ready:
            self._is_ready.set()
        else:
            self._is_ready.clear()
            self._has_listed_archives = False
            self._threads.clear()
            self._thread_members.clear()

    async def ready_guild(self) -> discord.Guild:
        await asyncio.wait_for(self._is_ready.wait(), READY_SECONDS)
        return self.guild

    async def find(self, channel_id: int) -> Channel | discord.Thread | None:
        found: object = self.guild.get_channel_or_thread(channel_id) or self._threads.get(channel_id)
        if found is None:
            with suppress(discord.NotFound, discord.Forbidden):
                found = await self._client.fetch_channel(channel_id)
        if isinstance(found, discord.Thread):
            self.remember(found)
        return found if isinstance(found, Channel | discord.Thread) else None

    async def is_deleted(self, channel_id: int) -> bool:
        """For one that cannot be found. Discord answers 403, not 404, if the bot only lacks access."""
        try:
            with suppress(discord.Forbidden):
                await self._client.fetch_channel(channel_id)
        except discord.NotFound as error:
            return error.code == UNKNOWN_CHANNEL
        return False

    def records(self, channel: Channel | discord.Thread) -> bool:
        """A thread is recorded if its channel is."""
        if isinstance(channel, discord.Thread):
            return is_recorded(self.guild.get_channel(channel.parent_id))
        return is_recorded(channel)

    def is_forum(self, channel_id: int) -> bool:
        """Outside a forum, the message that a thread grew from stays in its channel when the thread goes."""
        return isinstance(self.guild.get_channel(channel_id), discord.ForumChannel)

    def remember(self, thread: discord.Thread) -> None:
        self._threads[thread.id] = thread

    def forget(self, thread_id: int) -> None:
        self._threads.pop(thread_id, None)
        self._thread_members.pop(thread_id, None)

    def remove_from_thread(self, thread_id: int, people: list[str]) -> None:
        self._thread_members.get(thread_id, set()).difference_update(people)

    def private_threads(self, parent_id: int | None = None) -> list[discord.Thread]:
        known = self._threads | {thread.id: thread for thread in self.guild.threads}
        return [t for t in known.values() if t.is_private() and parent_id in (None, t.parent_id)]

    async def channels(self) -> list[str]:
        recorded = [channel for channel in (await self.ready_guild()).channels if is_recorded(channel)]
        if not self._has_listed_archives:
            for channel in recorded:
                await self._list_archived_private_threads(channel)
            self._has_listed_archives = True
        return [str(channel.id) for channel in (*recorded, *self.private_threads())]

    async def describe(self, channel_id: int) -> ChannelInfo | None:
        guild = await self.ready_guild()
        channel = await self.find(channel_id)
        if channel is None and await self.is_deleted(channel_id):
            raise ChannelDeletedError
        if isinstance(channel, discord.Thread):
            return await self._describe_thread(channel) if channel.is_private() else None
        self._open.discard(channel_id)
        if not is_recorded(channel):
            return None
        granted = dict(grants(channel, guild.members))
        managers = frozenset(person for person, held in granted.items() if held.manage_channels)
        if is_open(channel):
            self._open.add(channel_id)
            return ChannelInfo(str(channel_id), channel.name, Visibility.WORKSPACE, frozenset(), managers)
        readers = frozenset(person for person, held in granted.items() if can_read(held))
        return ChannelInfo(str(channel_id), channel.name, Visibility.MEMBERS, readers, managers)

    def no_longer_open(self) -> list[str]:
        channels = ((channel_id, self.guild.get_channel(channel_id)) for channel_id in self._open)
        return [str(id_) for id_, channel in channels if not (is_recorded(channel) and is_open(channel))]

    def rights(self, user: discord.User | discord.Member) -> Rights:
        """Open channels have no stored members: everyone reads them."""
        joined, manages, barred = set(), set(), set()
        for channel_id, is_reader, is_manager in (
            self._by_channel(user) if isinstance(user, discord.Member) else ()
        ):
            if not is_reader:
                barred.add(str(channel_id))
            elif channel_id not in self._open:
                joined.add(str(channel_id))
            if is_reader and is_manager:
                manages.add(str(channel_id))
        return Rights(
            person_info(user), frozenset(joined), frozenset(manages), frozenset(() if user.bot else barred)
        )

    def _by_channel(self, member: discord.Member) -> Iterator[tuple[int, bool, bool]]:
        granted = {c.id: c.permissions_for(member) for c in self.guild.channels if is_recorded(c)}
        for channel in self.guild.channels:
            held = granted.get(channel.id, discord.Permissions.none())
            yield channel.id, can_read(held), held.manage_channels
        for thread in self.private_threads():
            held = granted.get(thread.parent_id, discord.Permissions.none())
            is_in_it = str(member.id) in self._thread_members.get(thread.id, ())
            is_manager = held.manage_threads or thread.owner_id == member.id
            yield thread.id, can_read_private_thread(held, is_in_it=is_in_it), is_manager

    async def _describe_thread(self, thread: discord.Thread) -> ChannelInfo | None:
        inside: set[str] = set()
        with suppress(discord.NotFound, discord.Forbidden):
            inside = {str(member.id) for member in await thread.fetch_members()}
        self._thread_members[thread.id] = inside
        guild = self.guild
        parent = guild.get_channel(thread.parent_id)
        granted = dict(grants(parent, guild.members)) if is_recorded(parent) else {}
        readers = {p for p, held in granted.items() if can_read_private_thread(held, is_in_it=p in inside)}
        if str(guild.me.id) not in readers:
            return None
        managers = {p for p in readers if granted[p].manage_threads or p == str(thread.owner_id)}
        return ChannelInfo(
            str(thread.id), thread.name, Visibility.MEMBERS, frozenset(readers), frozenset(managers)
        )

    async def _list_archived_private_threads(self, channel: Channel) -> None:
        if isinstance(channel, discord.TextChannel) and not channel.is_news():
            sees_all = channel.permissions_for(channel.guild.me).manage_threads
            with suppress(discord.NotFound, discord.Forbidden):
                async for thread in channel.archived_threads(private=True, joined=not sees_all, limit=None):
                    self.remember(thread)
