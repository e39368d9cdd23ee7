"""Lets workers share out the index's entries. A claim lapses by itself if its worker dies."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import Column, ColumnElement, Connection, Table, Text, delete, insert, select
from sqlalchemy.exc import SQLAlchemyError

from memory.db.columns import Id, Instant, choice, metadata, now
from memory.db.store import Store

CLAIM_LASTS = timedelta(seconds=20)


class Purpose(StrEnum):
    EMBED = "embed"
    MIRROR = "mirror"


index_claims = Table(
    "index_claims",
    metadata,
    Column("token", Text, primary_key=True),
    choice("purpose", Purpose),
    Column("first_entry", Id, nullable=False),
    Column("last_entry", Id, nullable=False),
    Column("until", Instant, nullable=False),
    info={"transient": True},
)


def claimed_ranges(connection: Connection, purpose: Purpose) -> list[tuple[int, int]]:
    held = select(index_claims).where(index_claims.c.purpose == purpose, ~_has_lapsed())
    return [(row.first_entry, row.last_entry) for row in connection.execute(held)]


def claim(connection: Connection, purpose: Purpose, first_entry: int, last_entry: int) -> str:
    """In the write transaction that found these entries unclaimed."""
    connection.execute(delete(index_claims).where(_has_lapsed()))
    token = uuid.uuid4().hex
    entries = {"first_entry": first_entry, "last_entry": last_entry}
    connection.execute(
        insert(index_claims), {"token": token, "purpose": purpose, "until": now() + CLAIM_LASTS} | entries
    )
    return token


def release(connection: Connection, token: str) -> None:
    connection.execute(delete(index_claims).filter_by(token=token))


@contextmanager
def released_on_failure(store: Store, token: str) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(SQLAlchemyError), store.write() as connection:
            release(connection, token)
        raise


def _has_lapsed() -> ColumnElement[bool]:
    return index_claims.c.until <= now()
