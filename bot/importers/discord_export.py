"""DiscordChatExporter's JSON: one file for each channel or thread, with no permissions in it."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, ConfigDict
from pydantic.alias_generators import to_camel

from bot.discord.text import message_text
from bot.importers.files import File
from bot.importers.json_stream import read_field, read_records
from bot.importers.source import Item, Skipped, Source, Unreadable
from bot.importers.times import within_range
from bot.payload import Identifier, IdentifierOrEmpty, Many, Payload
from memory.diary.events import ChannelInfo, PersonInfo, Platform, Posted, Reacted, Visibility, WorkspaceInfo

_SIGNATURE = re.compile(r'\A\s*\{\s*"guild"\s*:\s*\{|"timestampEdited"\s*:|"dateRange"\s*:\s*\{\s*"after"')
_MENTION = re.compile(r"<@!?(\d+)>")
_PUBLIC_THREADS = ("GuildPublicThread", "GuildNewsThread")
_WRITTEN_BY_PEOPLE = ("Default", "Reply")
_NO_GUILD = "0"  # direct and group messages
_Time = Annotated[AwareDatetime, AfterValidator(within_range)]


class _Exported(Payload):
    model_config = ConfigDict(alias_generator=to_camel)


class _Guild(_Exported):
    id: Identifier
    name: str = ""


class _Channel(_Exported):
    id: Identifier
    type: str = ""
    name: str = ""
    # A thread's "category" is the channel that it is in.
    category_id: IdentifierOrEmpty = ""
    category: str = ""


class _User(_Exported):
    id: Identifier
    name: str = ""
    nickname: str = ""
    is_bot: bool = False


class _Named(_Exported):
    name: str = ""


class _Reaction(_Exported):
    emoji: _Named
    count: int = 0
    users: Many[_User] = ()


class _Attachment(_Exported):
    file_name: str = ""


class _EmbedField(_Named):
    value: str = ""


class _Embed(_Exported):
    title: str = ""
    description: str = ""
    fields: Many[_EmbedField] = ()


class _Reference(_Exported):
    message_id: IdentifierOrEmpty | None = None
    channel_id: str | None = None


class _Forwarded(_Exported):
    content: str = ""


class _Message(_Exported):
    id: Identifier
    type: str = "Default"
    timestamp: _Time
    timestamp_edited: _Time | None = None
    content: str = ""
    author: _User
    attachments: Many[_Attachment] = ()
    embeds: Many[_Embed] = ()
    stickers: Many[_Named] = ()
    reactions: Many[_Reaction] = ()
    mentions: Many[_User] = ()
    reference: _Reference = _Reference()
    forwarded_message: _Forwarded = _Forwarded()


def is_discord_export(head: str) -> bool:
    return head.lstrip().startswith("{") and _SIGNATURE.search(head) is not None


def read_discord_export(file: File) -> Source:
    guild, channel = read_field(file, _Guild, "guild"), read_field(file, _Channel, "channel")
    workspace = WorkspaceInfo(Platform.DISCORD, guild.id, guild.name)
    return Source("Discord export", workspace, _items(file, guild, channel))


def _items(file: File, guild: _Guild, channel: _Channel) -> Iterator[Item]:
    home = _home_of(channel)
    yield home
    introduced: set[str] = set()
    for message in read_records(file, _Message, "messages"):
        if isinstance(message, Unreadable):
            yield message
            continue
        posted = _posted(message, guild, channel, home.external_id)
        if not posted.text:
            yield Skipped("messages with no text")
            continue
        for user in (message.author, *(user for reaction in message.reactions for user in reaction.users)):
            if user.id not in introduced:
                introduced.add(user.id)
                yield PersonInfo(user.id, user.name or user.id, _shown_name(user), is_bot=user.is_bot)
        yield posted
        yield from _reactions(message, posted)


def _home_of(channel: _Channel) -> ChannelInfo:
    """A public thread has its parent's readers and is part of it. A private one has readers of its own."""
    if channel.type in _PUBLIC_THREADS and channel.category_id:
        return ChannelInfo(channel.category_id, channel.category or channel.category_id, Visibility.OPERATOR)
    return ChannelInfo(channel.id, channel.name or channel.id, Visibility.OPERATOR)


def _posted(message: _Message, guild: _Guild, channel: _Channel, home: str) -> Posted:
    is_automatic = message.type not in _WRITTEN_BY_PEOPLE
    is_reply = not is_automatic and message.reference.channel_id in (None, channel.id)
    server = "@me" if guild.id == _NO_GUILD else guild.id
    return Posted(
        channel=home,
        source_id=message.id,
        author=message.author.id,
        said_at=message.timestamp,
        text=_text(message),
        thread=channel.id if home != channel.id else None,
        reply_to=(message.reference.message_id or None) if is_reply else None,
        edited_at=message.timestamp_edited,
        url=f"https://discord.com/channels/{server}/{channel.id}/{message.id}",
        is_automatic=is_automatic,
    )


def _text(message: _Message) -> str:
    # With `--markdown false` the exporter leaves mentions as ids.
    names = {user.id: _shown_name(user) for user in message.mentions}
    return message_text(
        _MENTION.sub(lambda mention: "@" + names.get(mention[1], mention[1]), message.content),
        [message.forwarded_message.content],
        message.embeds if message.author.is_bot else (),
        (attachment.file_name for attachment in message.attachments),
        (sticker.name for sticker in message.stickers),
    )


def _reactions(message: _Message, posted: Posted) -> Iterator[Item]:
    for reaction in message.reactions:
        for user in reaction.users:
            yield Reacted(posted.channel, posted.source_id, user.id, reaction.emoji.name, posted.said_at)
        if reaction.count > len(reaction.users):
            yield Skipped("reactions naming nobody", reaction.count - len(reaction.users))


def _shown_name(user: _User) -> str:
    return user.nickname or user.name or user.id
