"""Who runs a command, and where."""

from collections.abc import Callable
from dataclasses import dataclass

from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.errors import NotRecordedError


@dataclass(frozen=True, slots=True)
class Caller:
    memory: Memory
    viewer: Viewer
    channel_id: int | None = None  # where a chat command was typed, if teamlore records that channel
    on_text: Callable[[str], None] = lambda _: None  # shows a model's answer as it is written

    @property
    def here(self) -> int:
        """The channel, for a command that needs one."""
        if self.channel_id is None:
            raise NotRecordedError
        return self.channel_id
