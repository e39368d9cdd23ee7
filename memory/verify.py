"""Checks that the log, the facts, their evidence and the index agree."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import Column, Connection, select, union

from memory.db.columns import AnyRow, among
from memory.diary.tables import message_texts, messages
from memory.facts.log import FactState, Link, Source, replay
from memory.facts.tables import fact_evolution_log, fact_links, fact_source_links, facts, wordings
from memory.facts.vocabulary import Role, Status, fact_label
from memory.index.entries import Trait
from memory.index.tables import index_entries
from memory.index.terms import terms_of

ROWS_PER_BATCH = 1000


def find_faults(connection: Connection) -> Iterator[str]:
    """For the operator. Faults name ids, never words."""
    known = union(select(facts.c.id), select(fact_evolution_log.c.fact_id)).order_by("id")
    for fact_ids in connection.scalars(known).partitions(ROWS_PER_BATCH):
        yield from _log_faults(connection, fact_ids)
    yield from _evidence_faults(connection)
    yield from _message_faults(connection)
    yield from _fact_index_faults(connection)


def _log_faults(connection: Connection, fact_ids: Sequence[int]) -> Iterator[str]:
    def rows_of(fact_id: Column[int]) -> Iterable[AnyRow]:
        return connection.execute(select(fact_id.table).where(among(fact_id, fact_ids)))

    stored = {row.id: FactState(row._asdict()) for row in rows_of(facts.c.id)}
    for row in rows_of(fact_source_links.c.fact_id):
        stored[row.fact_id].sources[row.message_id] = Source(**row._asdict())
    for row in rows_of(fact_links.c.source_id):
        stored[row.source_id].links[row.target_id] = Link(**row._asdict())
    replayed = replay(connection, fact_ids)
    for fact_id in sorted(stored.keys() | replayed.keys()):
        if fact_id in replayed:
            replayed[fact_id].fields["id"] = fact_id
        if stored.get(fact_id) != replayed.get(fact_id):
            yield f"{fact_label(fact_id)} differs from what the log gives."


def _evidence_faults(connection: Connection) -> Iterator[str]:
    stands = facts.c.status != Status.WITHDRAWN
    stated = select(fact_source_links.c.fact_id).where(fact_source_links.c.role == Role.STATES)
    for fact_id in connection.scalars(select(facts.c.id).where(stands, facts.c.id.not_in(stated))):
        yield f"{fact_label(fact_id)} has no evidence."
    quotes = (
        select(facts.c.id, messages.c.id, facts.c.channel_id == messages.c.channel_id)
        .add_columns(wordings.c.text, message_texts.c.text)
        .select_from(fact_source_links.join(wordings))
        .join(facts, facts.c.id == fact_source_links.c.fact_id)
        .join(messages, messages.c.id == fact_source_links.c.message_id)
        .outerjoin(message_texts)
        .where(stands)
    )
    for fact_id, message_id, is_same_channel, quote, text in connection.execute(
        quotes.execution_options(yield_per=ROWS_PER_BATCH)
    ):
        if not (is_same_channel and quote and text and quote in text):
            yield f"{fact_label(fact_id)} quotes what message {message_id} does not say in its channel."
    leftover = select(facts.c.id).join(wordings).where(~stands, wordings.c.text.is_not(None)).distinct()
    for fact_id in connection.scalars(leftover):
        yield f"{fact_label(fact_id)} is withdrawn but still has words."


def _message_faults(connection: Connection) -> Iterator[str]:
    rows = connection.execute(
        select(messages.c.id, messages.c.is_erased, message_texts.c.text, index_entries.c.terms)
        .add_columns(index_entries.c.vector.is_not(None))
        .select_from(messages.outerjoin(message_texts))
        .outerjoin(index_entries, index_entries.c.key == messages.c.id)
        .execution_options(yield_per=ROWS_PER_BATCH)
    )
    for message_id, is_erased, text, terms, has_vector in rows:
        if is_erased:
            if text is not None or terms or has_vector:
                yield f"Message {message_id} is erased but has left words or index entries."
        elif text is None:
            yield f"Message {message_id} has lost its text."
        elif terms != terms_of(text).tobytes():
            yield f"Message {message_id} is not indexed as it reads."


def _fact_index_faults(connection: Connection) -> Iterator[str]:
    entries = select(facts.c.id, facts.c.status, index_entries.c.traits).outerjoin(
        index_entries, index_entries.c.key == -facts.c.id
    )
    for fact_id, status, traits in connection.execute(entries):
        if traits is None or bool(traits & Trait.ERASED) != (status is Status.WITHDRAWN):
            yield f"{fact_label(fact_id)} is not indexed as it stands."
