"""Works through the backlog in the foreground, beside any workers that are running."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from memory.bootstrap import Memory
from memory.consolidation.pipeline import consolidate_next
from memory.consolidation.relay import Relay
from memory.db.columns import now
from memory.diary.tables import WindowState, windows
from memory.errors import ModelError
from memory.index.embedding import count_unembedded, embed_pending

MAX_FAILED_STEPS_IN_A_ROW = 2
MAX_SECONDS_OF_FAILURE = 30
SECONDS_BETWEEN_REPORTS = 0.5


@dataclass(frozen=True, slots=True)
class Backlog:
    unread: int  # messages
    unembedded: int


def measure_backlog(memory: Memory) -> Backlog:
    """Live conversations that have yet to fall quiet are left to the workers."""
    waiting = select(func.sum(windows.c.size)).where(
        windows.c.state == WindowState.PENDING, windows.c.is_backlog
    )
    with memory.store.read() as connection:
        return Backlog(int(connection.scalar(waiting) or 0), count_unembedded(connection, memory))


def seconds_overdue(connection: Connection) -> float:
    """How long the most neglected window has been ready with no worker on it."""
    oldest = connection.scalar(select(func.min(windows.c.ready_at)).filter_by(state=WindowState.PENDING))
    return max((now() - oldest).total_seconds(), 0) if oldest else 0


def drain(memory: Memory, on_progress: Callable[[Backlog], None] | None = None) -> list[str]:
    """Returns an error for each window that failed. Raises ModelError if the model keeps failing."""
    stop, started = threading.Event(), time.monotonic()
    # While one thread waits for a model, another can use the database. An LLM's calls are already concurrent.
    relay, readers = Relay(), 1 if memory.llm else 2
    with ThreadPoolExecutor(readers + 1) as pool:
        try:
            readings = [pool.submit(_consolidate_all, memory, relay, stop) for _ in range(readers)]
            embedding = pool.submit(_embed_all, memory, stop)
            tasks: list[Future[Any]] = [*readings, embedding]
            while wait(tasks, SECONDS_BETWEEN_REPORTS).not_done:
                if embedding.done():
                    embedding.result()
                for reading in readings:
                    if reading.done() and time.monotonic() - started > MAX_SECONDS_OF_FAILURE:
                        reading.result()  # a failure does not wait for a large backlog's vectors
                if on_progress:
                    on_progress(measure_backlog(memory))
        finally:
            stop.set()
    embedding.result()
    return [error for reading in readings for error in reading.result()]


def _embed_all(memory: Memory, stop: threading.Event) -> None:
    while not stop.is_set():
        if embed_pending(memory):
            continue
        if not measure_backlog(memory).unembedded:
            break
        stop.wait(0.2)  # another worker holds the rest


def _consolidate_all(memory: Memory, relay: Relay, stop: threading.Event) -> list[str]:
    errors: list[str] = []
    failed_steps = 0
    while not stop.is_set():
        started = time.monotonic()
        step = consolidate_next(memory, relay=relay)
        errors += step.errors
        if len(step.errors) > max(step.read, 1):
            failed_steps += 1
            if (
                failed_steps >= MAX_FAILED_STEPS_IN_A_ROW
                or time.monotonic() - started > MAX_SECONDS_OF_FAILURE
            ):
                raise ModelError(errors[-1])
        elif step.claimed:
            failed_steps = 0 if step.read else failed_steps
        elif measure_backlog(memory).unread:
            stop.wait(0.05)  # another worker holds the rest
        else:
            break
    return errors
