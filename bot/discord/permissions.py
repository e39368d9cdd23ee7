"""Who can read a Discord channel, from its roles and overwrites."""

from collections.abc import Collection, Iterator
from typing import TypeGuard

import discord

from memory.diary.events import PersonInfo

Channel = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.ForumChannel
# Discord lists a channel that the bot cannot view under this name, and with made-up overwrites.
_OBFUSCATED_NAME = "___hidden___"


def person_info(user: discord.User | discord.Member) -> PersonInfo:
    """Someone who is not a member of the server reads nothing."""
    is_member = isinstance(user, discord.Member)
    return PersonInfo(
        str(user.id),
        user.name,
        user.display_name,
        is_bot=user.bot,
        is_admin=isinstance(user, discord.Member) and user.guild_permissions.manage_guild,
        is_active=is_member,
    )


def can_read(granted: discord.Permissions) -> bool:
    return granted.view_channel and granted.read_message_history


def can_read_private_thread(parent_grants: discord.Permissions, *, is_in_it: bool) -> bool:
    """Membership of a thread outlives access to its channel, and is worth nothing without it."""
    return can_read(parent_grants) and (is_in_it or parent_grants.manage_threads)


def is_recorded(channel: object) -> TypeGuard[Channel]:
    if not isinstance(channel, Channel) or channel.name == _OBFUSCATED_NAME:
        return False
    return can_read(channel.permissions_for(channel.guild.me))


def grants(
    channel: Channel, members: Collection[discord.Member]
) -> Iterator[tuple[str, discord.Permissions]]:
    """Each member's permissions. Most share their roles with many others, so those are worked out once."""
    singled_out = {target.id for target in channel.overwrites} | {channel.guild.owner_id}
    by_roles: dict[tuple[object, ...], discord.Permissions] = {}
    for member in members:
        alike = (member.id in singled_out and member.id, member.is_timed_out(), *member._roles)
        if alike not in by_roles:
            by_roles[alike] = channel.permissions_for(member)
        yield str(member.id), by_roles[alike]


def is_open(channel: Channel) -> bool:
    """To every member, and to whoever joins next."""
    if not can_read(channel.permissions_for(channel.guild.default_role)):
        return False
    denials = (overwrite.pair()[1] for overwrite in channel.overwrites.values())
    if not any(denied.view_channel or denied.read_message_history for denied in denials):
        return True
    people = [member for member in channel.guild.members if not member.bot]
    return all(can_read(granted) for _, granted in grants(channel, people))
