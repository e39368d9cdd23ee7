"""What a platform's adapter provides. People and channels go by the platform's own ids."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Protocol

from bot.commands.reply import Block
from memory.capture.membership import Rights
from memory.capture.scans import Scan, ThreadSummary
from memory.capture.uploads import Attached
from memory.diary.events import ChannelInfo, Event, PersonInfo, WorkspaceInfo
from memory.errors import TeamloreError
from memory.periods import BEGINNING

Heard = Event | Attached
EARLIER_MESSAGES = 6


class PlatformError(TeamloreError):
    """The platform refused, or could not be reached."""


class NotSentError(PlatformError):
    """The request certainly had no effect, and may work later."""


class ChannelDeletedError(PlatformError):
    """The channel is certainly gone, and not just closed to the bot."""


class ThreadsListed(Enum):
    """Which threads a page lists without fail. One of those that it leaves out may have been deleted."""

    BEGUN_IN_PAGE = auto()
    ACTIVE_SINCE_FLOOR = auto()


@dataclass(slots=True)
class Page:
    """One request's worth of history."""

    heard: list[Heard] = field(default_factory=list)
    # When each message was said, whether or not teamlore records it. The next page follows the last one.
    returned: dict[str, datetime] = field(default_factory=dict)
    threads: list[ThreadSummary] = field(default_factory=list)
    has_more: bool = False
    has_unreadable: bool = False
    # What the page proves beyond its own oldest and newest message.
    has_newest: bool = False
    is_whole_back_to: datetime | None = None
    threads_listed: ThreadsListed | None = None
    is_first_deleted: bool = False  # the message that the scanned thread began with

    def mark_thread_deleted(self, *, with_first: bool) -> None:
        self.has_newest, self.is_whole_back_to, self.is_first_deleted = True, BEGINNING, with_first


@dataclass(frozen=True, slots=True)
class Place:
    channel: str
    thread: str | None = None


class PlatformAdapter(Protocol):
    """One Slack workspace or Discord server. Every method may block, and may raise PlatformError."""

    workspace: WorkspaceInfo

    def people(self) -> list[PersonInfo]: ...

    def person(self, person: str) -> PersonInfo: ...

    def rights(self, person: str) -> Rights:
        """Someone is waiting for this, so it never waits out a rate limit."""

    def channels(self) -> Collection[str]:
        """Those that the bot is in."""

    def open_channels(self) -> Collection[str]:
        """Those that every full member can read, with or without the bot. Call `channels` first."""

    def channel(self, channel: str) -> ChannelInfo | None:
        """With its members. None if the bot is not in it. May raise ChannelDeletedError."""

    def history(self, scan: Scan) -> Page: ...

    def earlier(self, place: Place, before: str) -> dict[str, str]:
        """What people said last in a thread, by source id, oldest first."""

    def download(self, url: str) -> bytes: ...

    def fitting(self, blocks: Sequence[Block]) -> int:
        """How many of these go into one message: at least one."""

    def post(self, place: Place, blocks: Sequence[Block]) -> None: ...

    def message(self, person: str, blocks: Sequence[Block]) -> None:
        """Sends a direct message."""
