"""Discord's messages as diary events, with the identity that an export gives them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import discord

from bot.discord.permissions import is_open, is_recorded, person_info
from bot.discord.text import message_text
from bot.live.platform import Heard, Place
from bot.live.uploads import may_be_transcript
from memory.capture.uploads import Attached, AttachedFile
from memory.diary.events import Posted

_REFERENCE = re.compile(r"<(@[!&]?|#)(\d{1,20})>")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_TIME = re.compile(r"<t:(\d{1,10})(?::\w)?>")
_WRITTEN_BY_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)


def place_of(channel: discord.abc.Snowflake) -> Place:
    """A public thread has its parent's readers and is part of it. A private one has readers of its own."""
    if isinstance(channel, discord.Thread) and not channel.is_private():
        return Place(str(channel.parent_id), str(channel.id))
    return Place(str(channel.id))


def heard_in(message: discord.Message, place: Place, guild: discord.Guild) -> list[Heard]:
    """Nothing for the bot's own messages, or for questions put to it."""
    is_question = _own_name(guild).match(message.content.lstrip()) and not message.attachments
    text = _text(message, guild)
    if message.author.id == guild.me.id or ((is_question or not text) and not message.edited_at):
        return []
    is_automatic = message.type not in _WRITTEN_BY_PEOPLE or message.webhook_id is not None
    answered = message.reference if message.type is discord.MessageType.reply else None
    posted = Posted(
        channel=place.channel,
        source_id=str(message.id),
        author=str(message.author.id),
        said_at=message.created_at,
        text=text,
        thread=place.thread,
        reply_to=str(answered.message_id) if answered and answered.message_id else None,
        edited_at=message.edited_at,
        url=f"https://discord.com/channels/{guild.id}/{message.channel.id}/{message.id}",
        is_automatic=is_automatic,
    )
    # Members are described by the roster. Webhooks and people who have left are known only from here.
    stranger = (
        []
        if isinstance(message.author, discord.Member) or guild.get_member(message.author.id)
        else [person_info(message.author)]
    )
    files = tuple(
        AttachedFile(str(a.id), a.filename, a.url)
        for a in message.attachments
        if may_be_transcript(a.filename)
    )
    attached = [Attached(place.channel, posted.source_id, files)] if files or message.edited_at else []
    return [*stranger, posted, *attached]


def mentions_bot(message: discord.Message, guild: discord.Guild) -> bool:
    return not message.author.bot and _own_name(guild).search(message.content) is not None


def question_in(message: discord.Message, guild: discord.Guild) -> str:
    return plain_text(_own_name(guild).sub(" ", message.content), guild, message.mentions).strip(" \n:,")


def plain_text(
    content: str,
    guild: discord.Guild,
    mentioned: Sequence[discord.User | discord.Member] = (),
    *,
    names_private: bool = False,
) -> str:
    """Unlike discord.py's `clean_content`, this keeps a private channel's name from those outside it."""

    def spell_out(reference: re.Match[str]) -> str:
        kind, target = reference[1], int(reference[2])
        if kind == "#":
            channel = guild.get_channel(target)
            return (
                f"#{channel.name}"
                if is_recorded(channel) and (names_private or is_open(channel))
                else "#private-channel"
            )
        if kind == "@&":
            return f"@{role.name}" if (role := guild.get_role(target)) else "@deleted-role"
        user = guild.get_member(target) or discord.utils.get(mentioned, id=target)
        return f"@{user.display_name if user else target}"

    content = _TIME.sub(lambda t: f"{datetime.fromtimestamp(int(t[1]), UTC):%Y-%m-%d %H:%M} UTC", content)
    return _REFERENCE.sub(spell_out, _EMOJI.sub(r"\1", content))


def emoji_name(emoji: discord.PartialEmoji | discord.Emoji | str) -> str:
    return emoji if isinstance(emoji, str) else emoji.name or str(emoji.id)


def _own_name(guild: discord.Guild) -> re.Pattern[str]:
    """Discord's picker offers the bot's role under the bot's own name."""
    role = f"|<@&{guild.self_role.id}>" if guild.self_role else ""
    return re.compile(f"<@!?{guild.me.id}>{role}")


def _text(message: discord.Message, guild: discord.Guild) -> str:
    text = message_text(
        message.content,
        (forwarded.content for forwarded in message.message_snapshots),
        message.embeds if message.author.bot else (),
        (attachment.filename for attachment in message.attachments),
        (sticker.name for sticker in message.stickers),
    )
    return plain_text(text, guild, message.mentions)
