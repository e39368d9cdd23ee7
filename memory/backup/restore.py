"""Replaces a store's contents with a backup's, while it stays in use."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Connection, create_engine, func, insert, inspect, select, update
from sqlalchemy.exc import DatabaseError

from memory.backup.privacy import PrivacyChoices
from memory.backup.tables import restores
from memory.bootstrap import Memory
from memory.db.columns import now
from memory.db.copying import ROWS_PER_BATCH, copy_rows, copy_tables, empty, lasting_tables
from memory.db.store import Store, note_erasure, sqlite_url
from memory.diary.tables import windows
from memory.errors import BadInputError
from memory.index.entries import Trait, rewrite
from memory.index.tables import index_entries
from memory.outbox import outbox
from memory.verify import find_faults

_ERASED_ENTRY = dict.fromkeys(("channel_id", "author_id", "window_id", "said_at"), 0) | {
    "traits": Trait.ERASED.value,
    "terms": b"",
}


@contextmanager
def open_backup(memory: Memory, path: Path) -> Iterator[Store]:
    """A checked copy in today's format. The file itself is never changed."""
    home = memory.settings.home.expanduser()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        url = sqlite_url(Path(stack.enter_context(TemporaryDirectory(dir=home, prefix="restoring-"))))
        shutil.copyfile(path, str(url.database))
        with suppress(FileNotFoundError):  # a data folder's own file may have its newest changes beside it
            shutil.copyfile(f"{path}-wal", f"{url.database}-wal")
        if not _is_intact_store(url):
            raise BadInputError(f"{path} is not a teamlore backup, or is damaged. Nothing was changed.")
        backup = Store(url)
        stack.callback(backup.close)
        yield backup


def restore_backup(store: Store, backup: Store) -> list[str]:
    """All or nothing. Whatever was erased since stays erased. Returns the faults that the backup had."""
    with backup.read() as source:
        faults = list(find_faults(source))
        with store.write() as target:
            choices = PrivacyChoices.read(target)
            newest_entry = target.scalar(select(func.max(index_entries.c.id))) or 0
            old_keys = set(target.scalars(select(index_entries.c.key)))
            empty(target)
            copy_tables(source, target, [table for table in lasting_tables() if table is not index_entries])
            _continue_index(source, target, newest_entry, old_keys)
            target.execute(update(windows).where(windows.c.lease.is_not(None)).values(lease=None))
            # They have most likely been sent since.
            target.execute(update(outbox).where(outbox.c.taken_at.is_(None)).values(taken_at=now()))
            choices.apply(target)
            target.execute(insert(restores).values(at=now()))
            note_erasure(target)
    return faults


def count_restores(store: Store) -> int:
    with store.read() as connection:
        return connection.scalar(select(func.count()).select_from(restores)) or 0


def _is_intact_store(url: URL) -> bool:
    engine = create_engine(url)
    try:
        with engine.connect() as connection:
            is_ours = all(map(inspect(connection).has_table, ("alembic_version", "fact_evolution_log")))
            return is_ours and connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
    except DatabaseError:
        return False
    finally:
        engine.dispose()


def _continue_index(source: Connection, target: Connection, newest_entry: int, old_keys: set[int]) -> None:
    """To running processes and to Chroma, a restore is just more changes: new ids, and some erasures."""
    columns = [
        column + newest_entry if column is index_entries.c.id else column for column in index_entries.c
    ]
    entries = source.execute(select(*columns).execution_options(yield_per=ROWS_PER_BATCH))
    copy_rows(entries.partitions(), target, index_entries)
    gone = sorted(old_keys.difference(source.scalars(select(index_entries.c.key))))
    for start in range(0, len(gone), ROWS_PER_BATCH):
        rewrite(target, [_ERASED_ENTRY | {"key": key} for key in gone[start : start + ROWS_PER_BATCH]])
