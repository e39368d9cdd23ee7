"""The metadata and column types that every table shares."""

from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    DateTime,
    Dialect,
    Enum,
    ForeignKey,
    Integer,
    MetaData,
    Row,
    TypeDecorator,
    bindparam,
    false,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

AnyRow = Row[*tuple[Any, ...]]

# SQLite numbers rows by itself only in a column declared INTEGER.
Id = BigInteger().with_variant(Integer(), "sqlite")


class Instant(TypeDecorator[datetime]):
    """An aware time. SQLite keeps no zone, so it is stored in UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def primary_id() -> Column[int]:
    return Column("id", Id, primary_key=True)


def reference(name: str, table: str, *, nullable: bool = False, **options: Any) -> Column[int]:
    return Column(name, Id, ForeignKey(f"{table}.id"), nullable=nullable, **options)


def flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def choice(name: str, choices: type[StrEnum], *, nullable: bool = False) -> Column[Any]:
    stored = Enum(choices, native_enum=False, length=32, values_callable=lambda c: [m.value for m in c])
    return Column(name, stored, nullable=nullable)


def among(column: ColumnElement[int], ids: Iterable[int]) -> ColumnElement[bool]:
    """`IN` for any number of ids: they are written into the SQL, since drivers cap bound parameters."""
    return column.in_(bindparam(None, list(ids), type_=Integer, expanding=True, literal_execute=True))


def now() -> datetime:
    return datetime.now(UTC)
