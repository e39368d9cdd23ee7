"""`teamlore backup`, `restore-backup`, `copy-to` and `reindex`."""

import sys
from pathlib import Path

import click
from sqlalchemy import func, select

from bot.commands.reply import say
from bot.commands.wording import counted
from bot.terminal.options import open_memory
from bot.terminal.render import progress_bars, show
from memory.backup.restore import open_backup, restore_backup
from memory.backup.save import copy_store, save_backup
from memory.db.columns import now
from memory.db.copying import is_empty
from memory.db.store import Store, postgres_url
from memory.diary.tables import message_texts
from memory.errors import BadInputError, StoreError
from memory.index.embedding import embed_pending
from memory.index.rebuilding import count_indexable, rebuild_index


@click.command()
@click.argument("path", default=".", type=click.Path(path_type=Path))
def backup(path: Path) -> None:
    """PATH is a new file, or a folder to put one in. The file holds every channel's words."""
    if path.is_dir():
        path /= f"teamlore-{now():%Y%m%d-%H%M%S}.backup"
    save_backup(open_memory().store, path)
    show(say(f"Saved {path} ({path.stat().st_size / 1e6:,.1f} MB)."))


@click.command("restore-backup")
@click.argument("path", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--yes", "-y", is_flag=True, help="Replace what the store holds without asking.")
def restore(path: Path, yes: bool) -> None:
    """Whatever was erased since the backup stays erased."""
    memory = open_memory()
    with open_backup(memory, path) as saved:
        with memory.store.read() as connection:
            needs_consent = not (yes or is_empty(connection))
        if needs_consent:
            _confirm(f"This replaces the store's {_size(memory.store)} with the backup's {_size(saved)}.")
        faults = restore_backup(memory.store, saved)
    show(say(f"Restored {_size(memory.store)}."))
    if faults:
        raise StoreError(f"The backup had {counted(len(faults), 'fault')}; `teamlore verify` lists them.")


@click.command("copy-to")
@click.argument("url")
def copy_to(url: str) -> None:
    """URL is an empty PostgreSQL database. Stop `teamlore serve` first, or later changes stay behind."""
    store, target = open_memory().store, postgres_url(url)
    if target == store.engine.url:
        raise BadInputError("That is the store itself. Unset TEAMLORE_DATABASE_URL to copy the embedded one.")
    copy_store(store, target)
    show(say(f"Copied {_size(store)}. Set TEAMLORE_DATABASE_URL to use them there."))


@click.command()
def reindex() -> None:
    """Search keeps working meanwhile."""
    memory = open_memory()
    with memory.store.read() as connection:
        total = count_indexable(connection)
    with progress_bars() as bars:
        task = bars.add_task("Indexing", total=total)
        for done in rebuild_index(memory):
            bars.advance(task, done)
    while embed_pending(memory) or (memory.chroma and memory.chroma.follow()):
        pass
    show(say(f"Indexed {_size(memory.store)} and their facts again."))


def _size(store: Store) -> str:
    with store.read() as connection:
        return counted(connection.scalar(select(func.count()).select_from(message_texts)) or 0, "message")


def _confirm(warning: str) -> None:
    if not sys.stdin.isatty():
        raise BadInputError(f"{warning} Add --yes to go ahead.")
    click.confirm(f"{warning} Go ahead?", abort=True, err=True)
