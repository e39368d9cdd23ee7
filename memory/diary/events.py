"""What a platform or a file can tell the diary. People and channels go by the platform's own ids."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Platform(StrEnum):
    SLACK = "slack"
    DISCORD = "discord"
    FILES = "files"


class Origin(StrEnum):
    LIVE = "live"
    BACKFILL = "backfill"
    EXPORT = "export"


class Visibility(StrEnum):
    WORKSPACE = "workspace"  # the workspace's full members, and the guests who were let in
    MEMBERS = "members"
    OPERATOR = "operator"  # the source carried no permissions
    EVERYONE = "everyone"  # the full members of every workspace; only the operator grants this


@dataclass(frozen=True, slots=True)
class WorkspaceInfo:
    platform: Platform
    external_id: str
    name: str = ""


ASIDE_PLACE = "chat-"  # starts the last part of the source id of what was typed in a call's chat

# Transcripts, JSON Lines and the operator's notes belong to no platform.
FILES_WORKSPACE = WorkspaceInfo(Platform.FILES, "files", "Files")


@dataclass(frozen=True, slots=True)
class PersonInfo:
    external_id: str
    handle: str
    name: str
    is_bot: bool = False
    is_guest: bool = False  # guests, and outsiders in shared channels
    is_admin: bool = False
    is_active: bool = True
    timezone: str | None = None


@dataclass(frozen=True, slots=True)
class ChannelInfo:
    external_id: str
    name: str
    visibility: Visibility
    members: frozenset[str] | None = None  # None leaves the known members as they are
    managers: frozenset[str] = frozenset()
    is_shared: bool = False  # with another organisation
    audience_id: int | None = None  # a stored channel whose readers also read this one


@dataclass(frozen=True, slots=True)
class Posted:
    """A message as it stood at `edited_at`, or as first sent. An edit is the same event with a later time."""

    channel: str
    source_id: str
    author: str
    said_at: datetime
    text: str
    thread: str | None = None  # the source id of the thread's first message
    reply_to: str | None = None  # the source id of a message answered outside any thread
    edited_at: datetime | None = None
    url: str | None = None
    is_automatic: bool = False  # a join notice, or an app writing under a person's name
    meeting: str | None = None  # a title, unique within the channel
    offset_seconds: float | None = None  # the time into a recording


@dataclass(frozen=True, slots=True)
class Deleted:
    channel: str
    source_id: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Reacted:
    channel: str
    source_id: str
    person: str
    emoji: str
    at: datetime  # files do not say when, so they give the message's time
    present: bool = True


@dataclass(frozen=True, slots=True)
class Correction:
    """A meeting as imported now, by one of its messages. What a person gave overrides what is stored."""

    channel: str
    source_id: str
    said_at: datetime
    title: str
    is_date_given: bool
    is_title_given: bool


Event = PersonInfo | ChannelInfo | Posted | Deleted | Reacted


def is_aside(source_id: str) -> bool:
    """For a message of a meeting."""
    return f"/{ASIDE_PLACE}" in source_id
