"""Who runs a command, and where."""

from dataclasses import dataclass

from memory.access.viewer import Viewer
from memory.bootstrap import Memory


@dataclass(frozen=True, slots=True)
class Caller:
    memory: Memory
    viewer: Viewer
    channel_id: int | None = None  # where a chat command was typed, if teamlore records that channel
