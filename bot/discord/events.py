"""What each of Discord's events does to one server's memory."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from functools import partial

import discord

from bot.discord.messages import emoji_name, heard_in, mentions_bot, place_of, question_in
from bot.discord.server import DiscordServer
from bot.live.dispatch import BotMention
from bot.live.platform import Place
from bot.live.workspace import LiveWorkspace
from memory.capture import controls
from memory.capture.membership import close_to_non_members, remove_member
from memory.db.columns import now
from memory.diary.events import Deleted, Reacted


class DiscordEvents:
    """Discord takes no acknowledgement and sends nothing twice, so what is lost is found by catching up."""

    def __init__(self, server: DiscordServer, live: LiveWorkspace, commands: Executor) -> None:
        self._access, self._live, self._commands = server.access, live, commands
        self._closing: Future[None] | None = None

    async def posted(self, message: discord.Message) -> None:
        guild, place = self._access.guild, await self.changed(message)
        if place and mentions_bot(message, guild):
            await self.wait_for_closures()
            source_id = str(message.id)
            is_in_thread = isinstance(await self._access.find(message.channel.id), discord.Thread)
            place = place if is_in_thread else Place(place.channel, source_id)
            mention = BotMention(str(message.author.id), place, source_id, question_in(message, guild))
            self._commands.submit(self._live.dispatcher.answer, mention)

    async def changed(self, message: discord.Message) -> Place | None:
        place = await self._locate(message.channel.id)
        if place and (heard := heard_in(message, place, self._access.guild)):
            self._live.hear(heard)
        return place

    async def deleted(self, channel_id: int, message_ids: Iterable[int]) -> None:
        if channel := await self._access.find(channel_id):
            self._live.hear([Deleted(place_of(channel).channel, str(id_), now()) for id_ in message_ids])

    async def reacted(self, event: discord.RawReactionActionEvent) -> None:
        at, is_present = now(), event.event_type == "REACTION_ADD"
        if place := await self._locate(event.channel_id):
            who = (place.channel, str(event.message_id), str(event.user_id))
            self._live.hear([Reacted(*who, emoji_name(event.emoji), at, is_present)])

    def permissions_changed(self, channel_id: int | None = None) -> None:
        """What is no longer open to all closes at once. Who may read it is then worked out afresh."""
        if closed := self._access.no_longer_open():
            self._closing = self._live.change(lambda to: close_to_non_members(to, self._live.id, closed))
        if channel_id is None:
            self._live.roster.refresh_all()
            return
        for id_ in (channel_id, *closed, *(thread.id for thread in self._access.private_threads(channel_id))):
            self._live.roster.refresh(channel=str(id_))

    async def wait_for_closures(self) -> None:
        """Before anything is posted for a whole channel to read."""
        if self._closing and not self._closing.done():
            await asyncio.wrap_future(self._closing)

    def member_changed(self, member_id: int) -> None:
        if member_id == self._access.guild.me.id:
            self.permissions_changed()
            return
        self._live.roster.refresh(person=str(member_id))
        if closed := self._access.no_longer_open():
            self.permissions_changed(int(closed[0]))

    def thread_changed(self, thread: discord.Thread) -> None:
        self._access.remember(thread)
        if thread.is_private():
            self._live.roster.refresh(channel=str(thread.id))

    def left_thread(self, thread_id: int, people: list[str]) -> None:
        self._access.remove_from_thread(thread_id, people)
        if thread_id in {thread.id for thread in self._access.private_threads()}:
            for person in people:
                self._live.change(
                    partial(remove_member, workspace_id=self._live.id, channel=str(thread_id), person=person)
                )
            self._live.roster.refresh(channel=str(thread_id))

    def thread_deleted(self, event: discord.RawThreadDeleteEvent) -> None:
        self._access.forget(event.thread_id)
        if event.thread_type is discord.ChannelType.private_thread:
            self._live.change_channel(str(event.thread_id), controls.erase_deleted_channel)
            return
        is_post = self._access.is_forum(event.parent_id)
        erase = partial(controls.erase_deleted_thread, thread=str(event.thread_id), with_first=is_post)
        self._live.change_channel(str(event.parent_id), erase)

    def channel_deleted(self, channel_id: int) -> None:
        for id_ in (channel_id, *(thread.id for thread in self._access.private_threads(channel_id))):
            self._access.forget(id_)
            self._live.change_channel(str(id_), controls.erase_deleted_channel)

    async def _locate(self, channel_id: int) -> Place | None:
        """None in a channel that is not recorded, as when the bot may view it but not its history."""
        channel = await self._access.find(channel_id)
        return place_of(channel) if channel and self._access.records(channel) else None
