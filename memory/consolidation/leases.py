"""Hands out windows. Work is claimed from SQL, and a result commits only while its lease is held."""

import logging
import threading
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, func, select, true, update
from sqlalchemy.exc import SQLAlchemyError

from memory.db.columns import among, now
from memory.db.store import Store
from memory.diary.tables import WindowState, windows

LEASE_LASTS = timedelta(seconds=20)
MESSAGES_PER_LEASE = 250
SHARED_ATTEMPTS = 3  # after these a window is claimed alone, in case it is what kills its worker
MAX_CRASHES = 8
FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=10), timedelta(hours=1)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Lease:
    token: str
    window_ids: tuple[int, ...]

    def still_holds(self, connection: Connection) -> set[int]:
        """A new message, edit, reaction or erasure takes a window out of its lease."""
        return set(connection.scalars(select(windows.c.id).where(self.covers())))

    def covers(self) -> ColumnElement[bool]:
        return among(windows.c.id, self.window_ids) & (windows.c.lease == self.token)


def claim(store: Store, state: WindowState, which: ColumnElement[bool] | None = None) -> Lease | None:
    """Live conversation goes first, then the oldest, so that facts arrive in the order said."""
    due = (
        select(windows.c.id, windows.c.size, windows.c.attempts, windows.c.is_backlog, windows.c.state)
        .where(windows.c.state == state, windows.c.ready_at <= now(), true() if which is None else which)
        .order_by(windows.c.is_backlog, windows.c.first_at)
        .limit(MESSAGES_PER_LEASE)
    )
    with store.read() as connection:
        if connection.execute(due.limit(1)).first() is None:
            return None
    with store.write() as connection:
        rows = connection.execute(due).all()
        chosen: list[int] = []
        size = 0
        for row in rows:
            is_suspect = state is WindowState.PENDING and row.attempts >= SHARED_ATTEMPTS
            if is_suspect and row.attempts >= MAX_CRASHES:
                fail(connection, [row.id], "Its worker stopped every time that it was read.")
                continue
            if chosen and (is_suspect or size >= MESSAGES_PER_LEASE or row.is_backlog != rows[0].is_backlog):
                break
            chosen.append(row.id)
            size += MESSAGES_PER_LEASE if is_suspect else row.size
        lease = Lease(uuid.uuid4().hex, tuple(chosen))
        taken = {"lease": lease.token, "ready_at": now() + LEASE_LASTS, "attempts": windows.c.attempts + 1}
        connection.execute(update(windows).where(among(windows.c.id, chosen)).values(taken))
    return lease if chosen else None


@contextmanager
def renewing(store: Store, lease: Lease) -> Iterator[None]:
    """Keeps the lease through a slow model, and hands back whatever is unfinished on the way out."""
    finished = threading.Event()

    def extend(by: timedelta) -> None:
        try:
            with store.write() as connection:
                connection.execute(update(windows).where(lease.covers()).values(ready_at=now() + by))
        except SQLAlchemyError as error:
            # It runs out by itself, and the work in hand reports what is wrong with the database.
            logger.info("Could not change a lease: %s", type(error).__name__)

    def renew() -> None:
        while not finished.wait(LEASE_LASTS.total_seconds() / 4):
            extend(LEASE_LASTS)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    except BaseException:
        finished.set()
        extend(timedelta())
        raise
    finally:
        finished.set()


def finish(connection: Connection, window_ids: Collection[int], state: WindowState, extractor: str) -> None:
    done = {"state": state, "lease": None, "attempts": 0, "error": None, "extractor": extractor}
    connection.execute(update(windows).where(among(windows.c.id, window_ids)).values(done))


def fail(connection: Connection, window_ids: Collection[int], error: str) -> None:
    """Visibly failed, and tried again in the background at growing intervals."""
    attempts = connection.scalar(select(func.min(windows.c.attempts)).where(among(windows.c.id, window_ids)))
    wait = min(FIRST_RETRY * 2 ** min(max((attempts or 1) - 1, 0), 16), LONGEST_RETRY)
    failed = {"state": WindowState.FAILED, "lease": None, "error": error, "ready_at": now() + wait}
    connection.execute(update(windows).where(among(windows.c.id, window_ids)).values(failed))
