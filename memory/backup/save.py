"""Copies a store as it stood at one moment, while it stays in use."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL

from memory.db.copying import copy_tables, is_empty, lasting_tables
from memory.db.store import Store, sqlite_url
from memory.errors import BadInputError, StoreError


def copy_store(store: Store, target: URL) -> None:
    """All or nothing, and only into a store that holds nothing."""
    copy = Store(target)
    try:
        with copy.write() as writing, store.read() as reading:
            if not is_empty(writing):
                raise StoreError("That database already holds a memory. Nothing was copied.")
            copy_tables(reading, writing, lasting_tables())
    finally:
        copy.close()


def save_backup(store: Store, path: Path) -> None:
    """A backup is a SQLite store, whichever database it came from. It appears whole or not at all."""
    if path.exists():
        raise BadInputError(f"{path} already exists. Choose a new name.")
    if not path.parent.is_dir():
        raise BadInputError(f"There is no folder {path.parent}.")
    with TemporaryDirectory(dir=path.parent, prefix=".teamlore-backup-") as folder:
        unfinished = sqlite_url(Path(folder))
        if store.is_sqlite:
            with store.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (unfinished.database,))
        else:
            copy_store(store, unfinished)
        Path(str(unfinished.database)).rename(path)
