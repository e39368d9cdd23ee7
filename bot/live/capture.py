"""Commits what the bots hear. Writers take turns, so whatever arrives during one commit shares the next."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import groupby
from queue import SimpleQueue

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from bot.live.failures import log_failure
from bot.live.platform import Heard
from memory.access.directory import Directory
from memory.bootstrap import Memory
from memory.capture.uploads import Attached, note_attachments
from memory.diary.events import Origin, WorkspaceInfo
from memory.diary.record import record
from memory.errors import StoreError

MAX_BATCH = 500
MAX_WAITING = 100_000
RETRY_SECONDS = 1

Change = Callable[[Connection], object]


@dataclass(frozen=True, slots=True)
class _Entry:
    workspace: WorkspaceInfo
    work: Sequence[Heard] | Change
    committed: Future[None] = field(default_factory=Future)


def record_heard(
    connection: Connection, memory: Memory, workspace: WorkspaceInfo, heard: Sequence[Heard], origin: Origin
) -> None:
    quiet_seconds = memory.settings.quiet_seconds if origin is Origin.LIVE else 0
    record(connection, workspace, [e for e in heard if not isinstance(e, Attached)], origin, quiet_seconds)
    if attachments := [item for item in heard if isinstance(item, Attached)]:
        note_attachments(connection, Directory(connection, workspace, origin).workspace_id, attachments)


class Capture:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._waiting: SimpleQueue[_Entry | None] = SimpleQueue()
        self._admitting = threading.Lock()
        self._is_closed = False
        self._impatient = threading.Event()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._thread.start()

    def submit(self, workspace: WorkspaceInfo, work: Sequence[Heard] | Change) -> Future[None]:
        """Work commits in the order given. Acknowledge an event only once its future has succeeded."""
        entry = _Entry(workspace, work)
        with self._admitting:
            if self._is_closed or self._waiting.qsize() >= MAX_WAITING:
                entry.committed.set_exception(StoreError("The store is not taking events."))
            else:
                self._waiting.put(entry)
        return entry.committed

    def stop_waiting(self) -> None:
        """From now on, work fails at once if the store cannot be reached."""
        self._impatient.set()

    def close(self) -> None:
        """Commits what waits, if the store can be reached."""
        self.stop_waiting()
        with self._admitting:
            self._is_closed = True
            self._waiting.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            batch = [self._waiting.get()]
            while len(batch) < MAX_BATCH and not self._waiting.empty():
                batch.append(self._waiting.get())
            if entries := [entry for entry in batch if entry]:
                self._commit(entries)
            if len(entries) < len(batch):
                return

    def _commit(self, batch: list[_Entry], *, is_retry: bool = False) -> None:
        try:
            self._write(batch)
        except Exception as error:
            if not self._wait_for_store() or (is_retry and len(batch) == 1):
                log_failure("record an event", error)
                for entry in batch:
                    entry.committed.set_exception(error)
                return
            # Halving finds an event that can never be stored, and spares the rest.
            middle = len(batch) // 2
            for half in filter(None, (batch[:middle], batch[middle:])):
                self._commit(half, is_retry=len(batch) == 1)
        else:
            for entry in batch:
                entry.committed.set_result(None)

    def _write(self, batch: list[_Entry]) -> None:
        with self._memory.store.write() as connection:
            for (workspace, _), entries in groupby(batch, lambda e: (e.workspace, callable(e.work))):
                heard: list[Heard] = []
                for entry in entries:
                    if callable(entry.work):
                        entry.work(connection)
                    else:
                        heard += entry.work
                if heard:
                    record_heard(connection, self._memory, workspace, heard, Origin.LIVE)

    def _wait_for_store(self) -> bool:
        """False if teamlore stops first."""
        while True:
            try:
                with self._memory.store.write():
                    return True
            except SQLAlchemyError:
                if self._impatient.wait(RETRY_SECONDS):
                    return False
