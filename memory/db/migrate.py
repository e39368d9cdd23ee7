"""Brings a store's schema up to date."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from memory.errors import StoreError

MIGRATIONS = Path(__file__).parent / "migrations"


def is_up_to_date(connection: Connection) -> bool:
    """Reads the revisions off the file names, which spares every command the import of Alembic."""
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    if not inspect(connection).has_table("alembic_version"):
        return False
    stored = connection.scalar(select(column("version_num")).select_from(table("alembic_version")))
    if stored not in known:
        raise StoreError(
            f"This store was written by a newer teamlore (format {stored}; this one knows {known[-1]}). "
            "Upgrade teamlore. The store was not touched."
        )
    return bool(stored == known[-1])


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
