"""The state of a server on the loopback Discord, as Discord's payloads."""

from datetime import UTC, datetime

from discord import Permissions
from discord.utils import snowflake_time, time_snowflake

from bot.discord.api import PERMISSIONS

BOT, OWNER, ANA, BO, CY = (str(900_000_000_000_000_000 + n) for n in range(5))
NAMES = {BOT: "teamlore", OWNER: "Olga", ANA: "Ana", BO: "Bo", CY: "Cy"}
TEXT, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 11, 12, 15
VIEW = Permissions(view_channel=True).value
HISTORY = Permissions(read_message_history=True).value
LONG_AGO = "2020-01-01T00:00:00+00:00"


def user(user_id):
    name = NAMES.get(user_id, "Newcomer")
    identity = {"id": user_id, "username": name.lower(), "global_name": name, "discriminator": "0"}
    return identity | {"avatar": None, "bot": user_id == BOT}


def overwrite(target, *, allow=0, deny=0, is_member=False):
    return {"id": target, "type": int(is_member), "allow": str(allow), "deny": str(deny)}


class Guild:
    """ANA has Manage Server. ANA and BO have the role that reads #leads, and CY does not."""

    def __init__(self, number):
        self._last_id = 0
        self.id, self.lead_role, self.admin_role = (
            str(800_000_000_000_000_000 + number * 10 + n) for n in range(3)
        )
        self.roles = {
            self.id: PERMISSIONS.value,
            self.lead_role: 0,
            self.admin_role: Permissions(manage_guild=True).value,
        }
        self.members = {
            BOT: [self.lead_role],
            OWNER: [],
            ANA: [self.lead_role, self.admin_role],
            BO: [self.lead_role],
            CY: [],
        }
        self.channels, self.messages, self.thread_members, self.reactions = {}, {}, {}, {}
        self.general = self.add_channel("general")
        self.leads = self.add_channel(
            "leads", overwrite(self.id, deny=VIEW), overwrite(self.lead_role, allow=VIEW)
        )
        self.forum = self.add_channel("ideas", kind=FORUM)

    def next_id(self, at=None):
        if at:
            return str(time_snowflake(at) + int(self.next_id()) % 2**22)
        self._last_id = max(self._last_id + 2**22, time_snowflake(datetime.now(UTC))) + int(self.id) % 97
        return str(self._last_id)

    def add_channel(self, name, *overwrites, kind=TEXT, channel_id=None, **details):
        channel_id = channel_id or self.next_id()
        described = {"id": channel_id, "guild_id": self.id, "type": kind, "name": name, "position": 0}
        self.messages[channel_id] = {}
        self.channels[channel_id] = described | {"permission_overwrites": list(overwrites)} | details
        return channel_id

    def add_thread(self, parent, first_message=None, *, members=None, is_archived=False):
        """With members, it is private."""
        metadata = {
            "archived": is_archived,
            "auto_archive_duration": 60,
            "archive_timestamp": datetime.now(UTC).isoformat(),
        }
        details = {
            "parent_id": parent,
            "owner_id": BO,
            "message_count": 0,
            "member_count": 1,
            "thread_metadata": metadata,
        }
        kind = PRIVATE_THREAD if members else PUBLIC_THREAD
        thread = self.add_channel("a thread", kind=kind, channel_id=first_message, **details)
        self.thread_members[thread] = set(members or ())
        return thread

    def write(self, author, content, channel=None, at=None, **details):
        """Adds to the history, and sends no event."""
        channel, message_id = channel or self.general, details.get("id") or self.next_id(at)
        message = {
            "id": message_id,
            "channel_id": channel,
            "author": user(author),
            "content": content,
            "timestamp": snowflake_time(int(message_id)).isoformat(),
            "edited_timestamp": None,
            "type": 0,
            "tts": False,
            "pinned": False,
            "mention_everyone": False,
            **{key: [] for key in ("mentions", "mention_roles", "attachments", "embeds")},
        } | details
        self.messages[channel][message_id] = message
        self.channels[channel] |= {
            "last_message_id": message_id,
            "message_count": len(self.messages[channel]),
        }
        return message

    def member(self, user_id):
        return {"user": user(user_id), "roles": self.members[user_id], "joined_at": LONG_AGO, "flags": 0}

    def role(self, role_id):
        return {"id": role_id, "name": f"role-{role_id[-1]}", "permissions": str(self.roles[role_id])}

    def threads(self, *, is_archived):
        """Those that the bot can see."""
        return [
            channel
            for channel in list(self.channels.values())
            if channel.get("thread_metadata", {}).get("archived") is is_archived
            and (channel["type"] == PUBLIC_THREAD or BOT in self.thread_members[channel["id"]])
        ]

    def created(self):
        """Members come only when the client asks for them."""
        return {
            "id": self.id,
            "name": "Acme",
            "owner_id": OWNER,
            "unavailable": False,
            "member_count": len(self.members),
            "members": [self.member(BOT)],
            "roles": [self.role(role_id) for role_id in self.roles],
            "channels": [channel for channel in self.channels.values() if "thread_metadata" not in channel],
            "threads": self.threads(is_archived=False),
        }
