"""Gives vectors to the entries that lack one from the current embedder."""

import logging
from collections.abc import Mapping

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from memory.access.tables import channels
from memory.bootstrap import Memory
from memory.db.columns import among
from memory.diary.tables import message_texts
from memory.facts.tables import facts, wordings
from memory.index.claims import Purpose, claim, claimed_ranges, release, released_on_failure
from memory.index.embedder import Vectors, is_remote
from memory.index.entries import NOT_EMBEDDED, fact_key, rewrite
from memory.index.tables import index_entries

ENTRIES_PER_STEP = 512

logger = logging.getLogger(__name__)


def embed_pending(memory: Memory) -> int:
    """One step, on entries that no other worker has. Returns how many it took."""
    with memory.store.read() as connection:
        if not _unclaimed(connection, memory, 1):
            return 0
    with memory.store.write() as connection:
        if not (keys := _unclaimed(connection, memory, ENTRIES_PER_STEP)):
            return 0
        token = claim(connection, Purpose.EMBED, min(keys), max(keys))
        texts = _texts_of(connection, list(keys.values()))
    with released_on_failure(memory.store, token):
        vectors = _embed_what_can_be(memory, {entry: texts.get(key, "") for entry, key in keys.items()})
        with memory.store.write() as connection:
            # An entry that was edited or erased meanwhile has another id by now.
            _attach(connection, memory.embedder_name, index_entries.c.id, vectors)
            release(connection, token)
    return len(keys)


def attach_fact_vectors(connection: Connection, embedder: str, vectors: Mapping[int, Vectors]) -> None:
    """For facts made in this transaction, whose statements Retrieve has embedded already."""
    _attach(connection, embedder, index_entries.c.key, {fact_key(id_): v for id_, v in vectors.items()})


def count_unembedded(connection: Connection, memory: Memory) -> int:
    return connection.scalar(select(func.count()).where(_lacks_vector(memory))) or 0


def embedder_changed(connection: Connection, memory: Memory) -> bool:
    stale = select(index_entries.c.id).where(_lacks_vector(memory), index_entries.c.embedder > NOT_EMBEDDED)
    return connection.scalar(stale.limit(1)) is not None


def _unclaimed(connection: Connection, memory: Memory, limit: int) -> dict[int, int]:
    """The keys of entries that lack a vector, by entry id."""
    free = [~index_entries.c.id.between(*ids) for ids in claimed_ranges(connection, Purpose.EMBED)]
    due = select(index_entries.c.id, index_entries.c.key).where(_lacks_vector(memory), *free)
    return {entry.id: entry.key for entry in connection.execute(due.limit(limit))}


def _embed_what_can_be(memory: Memory, texts: dict[int, str], is_retry: bool = False) -> dict[int, Vectors]:
    """Halving finds a text that the embedder chokes on, so that it never blocks the rest."""
    try:
        return dict(zip(texts, memory.embed(list(texts.values())), strict=True))
    except Exception as error:
        memory.embed(["hello"])  # raises if it is the embedder that is at fault
        if len(texts) == 1 and is_retry:
            logger.warning("Entry %d is found by its words only: %s", *texts, type(error).__name__)
            return dict.fromkeys(texts, np.empty(0, dtype=np.int8))
    items, middle = list(texts.items()), len(texts) // 2
    vectors: dict[int, Vectors] = {}
    for half in filter(None, (items[:middle], items[middle:])):
        vectors |= _embed_what_can_be(memory, dict(half), is_retry=True)
    return vectors


def _lacks_vector(memory: Memory) -> ColumnElement[bool]:
    # Two ranges use the column's index, where "!=" would read every row.
    lacks = (index_entries.c.embedder < memory.embedder_name) | (
        index_entries.c.embedder > memory.embedder_name
    )
    if is_remote(memory.settings.embed):
        return lacks & index_entries.c.channel_id.not_in(
            select(channels.c.id).where(channels.c.is_local_only)
        )
    return lacks


def _texts_of(connection: Connection, keys: list[int]) -> dict[int, str]:
    said = select(message_texts.c.message_id, message_texts.c.text).where(
        among(message_texts.c.message_id, keys)
    )
    stated = (
        select(-facts.c.id, wordings.c.text)
        .join(wordings, wordings.c.id == facts.c.statement_id)
        .where(among(facts.c.id, [-key for key in keys if key < 0]))
    )
    return {key: text for query in (said, stated) for key, text in connection.execute(query)}


def _attach(
    connection: Connection, embedder: str, column: ColumnElement[int], vectors: Mapping[int, Vectors]
) -> None:
    query = select(column.label("wanted"), index_entries).where(among(column, vectors))
    entries = [row._asdict() for row in connection.execute(query.order_by(index_entries.c.id))]
    for entry in entries:
        entry.update(embedder=embedder, vector=vectors[entry.pop("wanted")].tobytes() or None)
    rewrite(connection, entries)
