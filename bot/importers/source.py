"""What every importer yields."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory.diary.events import Correction, Event, WorkspaceInfo


@dataclass(frozen=True, slots=True)
class Skipped:
    """Left out on purpose. The summary counts these by reason, as in "3 direct messages"."""

    reason: str  # for a count of one, its first plural loses its "s"
    count: int = 1


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A record that should have been read and could not be. It makes the import exit non-zero."""

    place: str  # the file, and the line or record number
    problem: str


@dataclass(frozen=True, slots=True)
class Assumed:
    """Something that the file did not say and the person should know was assumed."""

    note: str


Item = Event | Correction | Skipped | Unreadable | Assumed


@dataclass(frozen=True, slots=True)
class Source:
    """One recognised file or folder. People and channels come before the messages that refer to them."""

    description: str  # as in "Slack export"
    workspace: WorkspaceInfo
    items: Iterator[Item]
