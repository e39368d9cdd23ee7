"""Reads a page of a Discord channel's or thread's history."""

from datetime import timedelta

import discord

from bot.discord.access import ServerAccess
from bot.discord.messages import emoji_name, heard_in, place_of
from bot.discord.permissions import Channel
from bot.live.platform import Page, Place, PlatformError, ThreadsListed
from memory.capture.scans import Scan, ThreadSummary
from memory.db.columns import now
from memory.diary.events import Reacted
from memory.periods import BEGINNING

PAGE_SIZE = 100
# Who reacted takes a request for each emoji on each message, so old history goes without.
REACTIONS_READ_FOR = timedelta(days=14)


async def read_page(access: ServerAccess, scan: Scan) -> Page:
    guild = await access.ready_guild()
    channel, page = await access.find(int(scan.thread or scan.channel)), Page()
    if channel is None and scan.thread:
        if await access.is_deleted(int(scan.thread)):
            page.mark_thread_deleted(with_first=access.is_forum(int(scan.channel)))
        return page
    # Without the permission, Discord answers with an empty history and no error.
    if channel is None or not access.records(channel):
        raise PlatformError("The bot needs View Channel and Read Message History here.")
    if scan.cursor is None and not isinstance(channel, discord.Thread):
        page.threads = await _public_threads(access, channel, scan)
        page.threads_listed = ThreadsListed.ACTIVE_SINCE_FLOOR
    if isinstance(channel, discord.ForumChannel):
        return page
    before = discord.Object(int(scan.cursor)) if scan.cursor else None
    place = place_of(channel)
    async for message in channel.history(limit=PAGE_SIZE, before=before):
        page.returned[str(message.id)] = message.created_at
        page.has_more = scan.floor is None or message.created_at > scan.floor
        if heard := heard_in(message, place, guild):
            page.heard += [*heard, *await _reactions(message, place)]
    page.has_newest = scan.cursor is None and bool(page.returned)
    # An empty page is the end of history, unless the permission has just gone and all history is empty.
    if scan.cursor and not page.returned and [message async for message in channel.history(limit=1)]:
        page.is_whole_back_to = BEGINNING
    return page


async def _public_threads(access: ServerAccess, channel: Channel, scan: Scan) -> list[ThreadSummary]:
    if not isinstance(channel, discord.TextChannel | discord.ForumChannel):
        return []
    threads = [thread for thread in channel.threads if not thread.is_private()]
    async for thread in channel.archived_threads(limit=None):
        if scan.floor and thread.archive_timestamp < scan.floor:
            break
        threads.append(thread)
    for thread in threads:
        access.remember(thread)
    latest = {thread: thread.last_message_id or thread.id for thread in threads}
    return [
        ThreadSummary(str(thread.id), thread.message_count, str(last), discord.utils.snowflake_time(last))
        for thread, last in latest.items()
    ]


async def _reactions(message: discord.Message, place: Place) -> list[Reacted]:
    if message.created_at < now() - REACTIONS_READ_FOR:
        return []
    return [
        Reacted(place.channel, str(message.id), str(user.id), emoji_name(reaction.emoji), message.created_at)
        for reaction in message.reactions
        async for user in reaction.users(limit=PAGE_SIZE)
    ]
