"""Copies a store's rows into another, on either database."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Table, column, delete, func, insert, select, table, text
from sqlalchemy.exc import OperationalError

from memory.db.schema import metadata
from memory.errors import StoreError

ROWS_PER_BATCH = 5000
LOCK_ATTEMPTS = 150


def lasting_tables() -> list[Table]:
    """Parents first. Transient tables describe one installation's servers and work in hand, and stay put."""
    return [one for one in metadata.sorted_tables if not one.info.get("transient")]


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(one.select().exists())) for one in lasting_tables())


def copy_tables(source: Connection, target: Connection, tables: Iterable[Table]) -> None:
    """Keeps the ids, and numbers later rows on from them."""
    for one in tables:
        copy_rows(
            source.execute(one.select().execution_options(yield_per=ROWS_PER_BATCH)).partitions(), target, one
        )


def copy_rows(batches: Iterable[Sequence[Sequence[Any]]], target: Connection, into: Table) -> None:
    """Each row has the table's columns in order. A row may refer to a later one."""
    if target.dialect.name == "postgresql":
        _copy_into_postgres(batches, target, into)
        return
    target.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
    for rows in batches:
        target.execute(insert(into), [dict(zip(into.c.keys(), row, strict=True)) for row in rows])


def empty(connection: Connection) -> None:
    """Empties every lasting table, the append-only ones too, within the caller's transaction."""
    if connection.dialect.name == "postgresql":
        _truncate_postgres(connection)
    else:
        _empty_sqlite(connection)


def _copy_into_postgres(batches: Iterable[Sequence[Sequence[Any]]], target: Connection, into: Table) -> None:
    dialect, driver = target.dialect, target.connection.driver_connection
    assert driver is not None
    converters = [one.type.dialect_impl(dialect).bind_processor(dialect) for one in into.c]
    names = ", ".join(f'"{name}"' for name in into.c.keys())  # noqa: SIM118
    try:
        with driver.cursor().copy(f'COPY "{into.name}" ({names}) FROM STDIN') as copy:
            for rows in batches:
                for row in rows:
                    pairs = zip(converters, row, strict=True)
                    copy.write_row([f(value) if f and value is not None else value for f, value in pairs])
    except dialect.loaded_dbapi.Error as error:
        raise StoreError(f"PostgreSQL refused the table {into.name} ({type(error).__name__}).") from error
    if (counter := into.autoincrement_column) is not None:
        # Only ever forwards, since a sequence does not roll back with its transaction.
        sequence = func.pg_get_serial_sequence(into.name, counter.name)
        used = func.greatest(func.max(counter), func.pg_sequence_last_value(sequence))
        target.execute(select(func.setval(sequence, used)))
    target.exec_driver_sql(f'ANALYZE "{into.name}"')


def _truncate_postgres(connection: Connection) -> None:
    names = ", ".join(f'"{one.name}"' for one in lasting_tables())
    _lock_postgres_tables(connection, names)
    guarded = [one.name for one in lasting_tables() if one.info.get("append_only")]
    for name in guarded:
        connection.exec_driver_sql(f"ALTER TABLE {name} DISABLE TRIGGER USER")
    connection.exec_driver_sql(f"TRUNCATE {names}")
    for name in guarded:
        connection.exec_driver_sql(f"ALTER TABLE {name} ENABLE TRIGGER USER")


def _lock_postgres_tables(connection: Connection, names: str) -> None:
    """Gives way to readers before PostgreSQL would call it a deadlock and end one of the two."""
    connection.execute(text("SET LOCAL lock_timeout = '200ms'"))
    for _ in range(LOCK_ATTEMPTS):
        with suppress(OperationalError):
            with connection.begin_nested():
                connection.exec_driver_sql(f"LOCK TABLE {names}")
            return
    raise StoreError("A long read, such as a backup or an export, holds the store. Try again after it.")


def _empty_sqlite(connection: Connection) -> None:
    catalogue = table("sqlite_master", column("type"), column("name"), column("sql"))
    triggers = connection.execute(select(catalogue).where(catalogue.c.type == "trigger")).all()
    for trigger in triggers:
        connection.exec_driver_sql(f'DROP TRIGGER "{trigger.name}"')
    for one in reversed(lasting_tables()):
        connection.execute(delete(one))
    for trigger in triggers:
        connection.exec_driver_sql(trigger.sql)
