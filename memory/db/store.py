"""Connections and transactions, on SQLite or PostgreSQL.

Writers take turns, on both databases. Their transactions are short, since models run outside them, and
in return a writer sees a still world and ids become visible in order.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from config.settings import Settings
from memory.db.migrate import is_up_to_date, upgrade
from memory.errors import StoreError

SQLITE_FILE = "teamlore.db"
WAIT_FOR_WRITER_SECONDS = 60
WAIT_FOR_READERS_MILLISECONDS = 2000
WRITERS_LOCK = 0x7EA3_107E
_ERASED = "erased"


class Store:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        # SQLite makes waiting writers poll; threads of one process can queue instead.
        self._turn = threading.Lock()
        self._log_holds_erased_words = False
        with self.read() as connection:
            is_ready = is_up_to_date(connection)
        if not is_ready:
            with self.write() as connection:
                upgrade(connection)

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        if settings.database_url:
            return cls(postgres_url(settings.database_url.get_secret_value()))
        return cls(sqlite_url(settings.home))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which blocks nobody."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing. Never nest it."""
        with self._turn, self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(WRITERS_LOCK)))
            yield connection
            connection.commit()
            if self.is_sqlite and (connection.info.pop(_ERASED, False) or self._log_holds_erased_words):
                self._log_holds_erased_words = not _empty_write_ahead_log(connection)

    def close(self) -> None:
        self.engine.dispose()


def note_erasure(connection: Connection) -> None:
    """Has the old pages cleared from SQLite's write-ahead log once this transaction commits."""
    connection.info[_ERASED] = True


def sqlite_url(home: Path) -> URL:
    path = home.expanduser() / SQLITE_FILE
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    return URL.create("sqlite", database=str(path))


def postgres_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise StoreError("The database URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    return url.set(drivername="postgresql+psycopg")


def _empty_write_ahead_log(connection: Connection) -> bool:
    """A long read can prevent this; then the next write tries again."""
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {WAIT_FOR_READERS_MILLISECONDS}")
    was_blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {WAIT_FOR_WRITER_SECONDS * 1000}")
    return not was_blocked


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """When two processes open a new store at once, SQLite refuses one of them instead of having it wait."""
    deadline = time.monotonic() + WAIT_FOR_WRITER_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(
        url,
        connect_args={"isolation_level": None, "timeout": WAIT_FOR_WRITER_SECONDS},
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        _use_write_ahead_log(connection)
        for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres_engine(url: URL) -> Engine:
    # A writer whose machine vanished would otherwise hold the writers' lock until TCP gives up.
    options = f"-c idle_in_transaction_session_timeout={WAIT_FOR_WRITER_SECONDS}s -c jit=off"
    # Likewise, a server whose machine vanished is given up on in half a minute, not in hours.
    keepalives = {"keepalives_idle": 15, "keepalives_interval": 5, "keepalives_count": 3}
    return create_engine(
        url,
        connect_args={"connect_timeout": 10, "options": options} | keepalives,
        hide_parameters=True,
        pool_pre_ping=True,
        max_overflow=20,
    )
