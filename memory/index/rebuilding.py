"""Makes the index again from the diary and the facts, a little at a time, so that search carries on."""

from collections.abc import Callable, Iterator, Sequence

from sqlalchemy import ColumnElement, Connection, Table, func, select

from memory.bootstrap import Memory
from memory.diary.tables import messages
from memory.facts.tables import facts
from memory.facts.vocabulary import Status
from memory.index.embedding import ENTRIES_PER_STEP, embed_pending
from memory.index.entries import fact_key, index_facts, index_messages, unindex


def count_indexable(connection: Connection) -> int:
    return sum(connection.scalar(select(func.count()).select_from(table)) or 0 for table in (messages, facts))


def rebuild_index(memory: Memory) -> Iterator[int]:
    """Yields how many each step did."""
    memory.embed(["hello"])  # an embedder that cannot run must not cost the vectors that there are
    yield from _rebuild(memory, facts, facts.c.status == Status.WITHDRAWN, index_facts, fact_key)
    yield from _rebuild(memory, messages, messages.c.is_erased, index_messages, int)
    if memory.chroma:
        memory.chroma.discard()


def _rebuild(
    memory: Memory,
    table: Table,
    is_erased: ColumnElement[bool],
    index: Callable[[Connection, Sequence[int]], None],
    key_of: Callable[[int], int],
) -> Iterator[int]:
    batch = select(table.c.id, is_erased).order_by(table.c.id).limit(ENTRIES_PER_STEP)
    last_id = 0
    while True:
        with memory.store.write() as connection:
            rows = connection.execute(batch.where(table.c.id > last_id)).all()
            if not rows:
                return
            index(connection, [id_ for id_, erased in rows if not erased])
            unindex(connection, [key_of(id_) for id_, erased in rows if erased])
        embed_pending(memory)
        last_id = rows[-1].id
        yield len(rows)
