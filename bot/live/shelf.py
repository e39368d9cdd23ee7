"""Holds the rest of a long reply behind its More button, briefly and in memory only."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import TTLCache
from sqlalchemy import Connection, func, select

from bot.commands.reply import Block
from memory.access.viewer import Viewer
from memory.diary.tables import EventKind, diary_events
from memory.errors import NotFoundError

KEPT_SECONDS = 15 * 60
MAX_KEPT = 1000
_ERASING = (EventKind.DELETED, EventKind.EDITED, EventKind.FORGOTTEN)


@dataclass(frozen=True, slots=True)
class Remainder:
    blocks: Sequence[Block]
    viewer: Viewer
    last_event: int  # the diary's end before the reply was made


def diary_end(connection: Connection) -> int:
    return connection.scalar(select(func.max(diary_events.c.id))) or 0


class Shelf:
    def __init__(self) -> None:
        self._kept: TTLCache[str, Remainder] = TTLCache(MAX_KEPT, KEPT_SECONDS)
        self._lock = threading.Lock()

    def put(self, remainder: Remainder) -> str:
        token = secrets.token_hex(8)
        with self._lock:
            self._kept[token] = remainder
        return token

    def get(self, connection: Connection, viewer: Viewer, token: str) -> Remainder:
        """Only while all that it drew on is still there, and still theirs to read."""
        with self._lock:
            kept = self._kept.get(token)
        if (
            kept
            and kept.viewer.person_id == viewer.person_id
            and kept.viewer.channel_ids <= viewer.channel_ids
        ):
            erasures = select(diary_events).where(
                diary_events.c.id > kept.last_event,
                diary_events.c.kind.in_(_ERASING),
                kept.viewer.reads(diary_events.c.channel_id),
            )
            if not connection.scalar(select(erasures.exists())):
                return kept
        raise NotFoundError("That reply is out of date. Run the command again.")
