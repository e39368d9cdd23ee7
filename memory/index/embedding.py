"""Gives vectors to the entries that lack one from the current embedder."""

from collections.abc import Mapping

from sqlalchemy import ColumnElement, Connection, func, select

from memory.access.tables import channels
from memory.bootstrap import Memory
from memory.db.columns import among
from memory.diary.tables import message_texts
from memory.facts.tables import facts, wordings
from memory.index.embedder import Vectors, is_remote
from memory.index.entries import NOT_EMBEDDED, fact_key, rewrite
from memory.index.tables import index_entries

ENTRIES_PER_STEP = 512


def embed_pending(memory: Memory) -> int:
    """One step. Returns how many entries it took."""
    with memory.store.read() as connection:
        due = select(index_entries.c.id, index_entries.c.key).where(_lacks_vector(memory))
        entries = connection.execute(due.limit(ENTRIES_PER_STEP)).all()
        texts = _texts_of(connection, [entry.key for entry in entries])
    if not entries:
        return 0
    vectors = memory.embed([texts[entry.key] for entry in entries])
    with memory.store.write() as connection:
        # An entry that was edited or erased meanwhile has another id by now.
        by_id = {entry.id: vector for entry, vector in zip(entries, vectors, strict=True)}
        _attach(connection, memory.embedder_name, index_entries.c.id, by_id)
    return len(entries)


def attach_fact_vectors(connection: Connection, embedder: str, vectors: Mapping[int, Vectors]) -> None:
    """For facts made in this transaction, whose statements Retrieve has embedded already."""
    _attach(connection, embedder, index_entries.c.key, {fact_key(id_): v for id_, v in vectors.items()})


def count_unembedded(connection: Connection, memory: Memory) -> int:
    return connection.scalar(select(func.count()).where(_lacks_vector(memory))) or 0


def embedder_changed(connection: Connection, memory: Memory) -> bool:
    stale = select(index_entries.c.id).where(_lacks_vector(memory), index_entries.c.embedder > NOT_EMBEDDED)
    return connection.scalar(stale.limit(1)) is not None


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
        entry.update(embedder=embedder, vector=vectors[entry.pop("wanted")].tobytes())
    rewrite(connection, entries)
