"""A copy of the vectors on a Chroma server, which follows `index_entries` and holds no words."""

import logging
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection, case, delete, func, insert, select, update

from memory.db.columns import AnyRow
from memory.db.store import Store
from memory.index.chroma_client import ChromaClient, ChromaDamagedError, ChromaError
from memory.index.claims import Purpose, claim, claimed_ranges, release, released_on_failure
from memory.index.embedder import Vectors
from memory.index.tables import chroma_mirror, index_entries

ENTRIES_PER_STEP = 250  # few enough that even a starved server answers in time
MAX_LAG = 2000  # entries; readers score these themselves
SECONDS_AVOIDED_AFTER_FAILURE = 10

logger = logging.getLogger(__name__)
_entry = index_entries.c


@dataclass(frozen=True, slots=True)
class Neighbours:
    """Keys from any channel, which the caller must screen and score."""

    nearest: Sequence[int]
    lacking: Sequence[int]  # changed since Chroma last heard, so they may be nearer still


class ChromaIndex:
    def __init__(self, store: Store, url: str, embedder: str) -> None:
        self.client = ChromaClient(url)
        self._store = store
        self._embedder = embedder
        self._avoided_until = 0.0

    def nearest(self, connection: Connection, vector: Vectors, count: int) -> Neighbours | None:
        """None when Chroma is down or far behind."""
        mirror = self._mirror(connection)
        if mirror is None or time.monotonic() < self._avoided_until:
            return None
        behind = select(_entry.key).where(_entry.id > mirror.last_entry).limit(MAX_LAG + 1)
        lacking = connection.scalars(behind).all()
        if len(lacking) > MAX_LAG:
            return None
        try:
            return Neighbours(self.client.query(mirror.collection_id, vector, count), lacking)
        except ChromaError as error:
            logger.warning("%s Scoring exactly instead.", error)
            self._avoided_until = time.monotonic() + SECONDS_AVOIDED_AFTER_FAILURE
            return None

    def lag(self, connection: Connection) -> int:
        mirror = self._mirror(connection)
        return connection.scalar(select(func.count()).where(_entry.id > _position(mirror))) or 0

    def follow(self) -> int:
        """One step, by one worker at a time, so that changes arrive in order. Returns how many it took."""
        with self._store.read() as connection:
            if not self._is_due(connection):
                return 0
        with self._store.write() as connection:
            if not self._is_due(connection):
                return 0
            mirror = self._mirror(connection)
            token = claim(connection, Purpose.MIRROR, _position(mirror), _position(mirror) + ENTRIES_PER_STEP)
        with released_on_failure(self._store, token):
            mirror = mirror or self._start_afresh()
            try:
                entries = self._send_changes(mirror)
            except ChromaDamagedError as error:
                self._abandon(mirror, str(error))
                raise
        with self._store.write() as connection:
            release(connection, token)
            if entries:
                unmoved = {"collection_id": mirror.collection_id, "last_entry": mirror.last_entry}
                connection.execute(
                    update(chroma_mirror).filter_by(**unmoved).values(last_entry=entries[-1].id)
                )
        return len(entries)

    def audit(self) -> None:
        """Has the copy rebuilt if it was wiped, is damaged, or holds other vectors than it should."""
        with self._store.read() as connection:
            mirror = self._mirror(connection)
            if mirror is None:
                return
            sent = self._has_vector() & (_entry.id <= mirror.last_entry)
            expected = connection.scalar(select(func.count()).where(sent)) or 0
            probe = connection.scalar(select(_entry.vector).where(sent).limit(1))
        try:
            held = self.client.count(mirror.collection_id)
            is_searchable = not probe or self.client.query(mirror.collection_id, _vectors([probe])[0], 1)
        except ChromaDamagedError as error:
            self._abandon(mirror, str(error))
            return
        with self._store.read() as connection:
            # Each later change may have added or removed one vector while Chroma was counting.
            changes = connection.scalar(select(func.count()).where(_entry.id > mirror.last_entry)) or 0
        if abs(held - expected) > changes or not (is_searchable or changes):
            self._abandon(mirror, f"Chroma holds {held} vectors instead of {expected}, or finds none.")

    def discard(self) -> None:
        """The next step drops the collection and starts again."""
        with self._store.write() as connection:
            connection.execute(update(chroma_mirror).values(collection_id=None))

    def _abandon(self, mirror: AnyRow, reason: str) -> None:
        logger.warning("%s Rebuilding its copy.", reason)
        with self._store.write() as connection:
            same = update(chroma_mirror).filter_by(collection_id=mirror.collection_id)
            connection.execute(same.values(collection_id=None))

    def _mirror(self, connection: Connection) -> AnyRow | None:
        usable = (chroma_mirror.c.embedder == self._embedder) & chroma_mirror.c.collection_id.is_not(None)
        return connection.execute(select(chroma_mirror).where(usable)).first()

    def _is_due(self, connection: Connection) -> bool:
        newest = connection.scalar(select(func.max(_entry.id))) or 0
        return newest > _position(self._mirror(connection)) and not claimed_ranges(connection, Purpose.MIRROR)

    def _has_vector(self) -> ColumnElement[bool]:
        return (_entry.embedder == self._embedder) & _entry.vector.is_not(None)

    def _start_afresh(self) -> AnyRow:
        """A store keeps its one name, so several can share a server and no old collection is left behind."""
        with self._store.read() as connection:
            name = connection.scalar(select(chroma_mirror.c.name)) or f"teamlore-{uuid.uuid4().hex}"
        fresh = {"name": name, "collection_id": self.client.create_afresh(name), "embedder": self._embedder}
        with self._store.write() as connection:
            connection.execute(delete(chroma_mirror))
            return connection.execute(insert(chroma_mirror).returning(chroma_mirror), fresh).one()

    def _send_changes(self, mirror: AnyRow) -> list[AnyRow]:
        changes = select(_entry.id, _entry.key, case((self._has_vector(), _entry.vector)).label("vector"))
        with self._store.read() as connection:
            after = changes.where(_entry.id > mirror.last_entry).order_by(_entry.id)
            entries = list(connection.execute(after.limit(ENTRIES_PER_STEP)))
        if gone := [entry.key for entry in entries if not entry.vector]:
            self.client.delete(mirror.collection_id, gone)
        if present := {entry.key: entry.vector for entry in entries if entry.vector}:
            self.client.upsert(mirror.collection_id, list(present), _vectors(list(present.values())))
        return entries


def _position(mirror: AnyRow | None) -> int:
    return int(mirror.last_entry) if mirror else 0


def _vectors(stored: list[bytes]) -> Vectors:
    return np.frombuffer(b"".join(stored), dtype=np.int8).reshape(len(stored), -1)
