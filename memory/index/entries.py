"""Keeps `index_entries` in step with messages and facts, in the transaction that changes them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import IntFlag
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from memory.db.columns import among
from memory.diary.tables import message_texts, messages
from memory.facts.tables import fact_source_links, facts, wordings
from memory.facts.vocabulary import Role
from memory.index.tables import index_entries
from memory.index.terms import terms_of

NOT_EMBEDDED = ""


class Trait(IntFlag):
    ERASED = 1
    AUTOMATIC = 2
    NOISE = 4
    QUESTION = 8
    IN_THREAD = 16
    IN_MEETING = 32


def fact_key(fact_id: int) -> int:
    return -fact_id


def index_messages(connection: Connection, message_ids: Iterable[int]) -> None:
    """Searchable by their words at once. Their vectors follow in the background."""
    query = (
        select(messages, message_texts.c.text).join(message_texts).where(among(messages.c.id, message_ids))
    )
    entries = []
    for row in connection.execute(query.order_by(messages.c.id)):
        traits = (
            Trait.AUTOMATIC * row.is_automatic
            + Trait.NOISE * row.is_noise
            + Trait.QUESTION * ("?" in row.text[-80:] or "？" in row.text[-80:])
            + Trait.IN_THREAD * bool(row.thread)
            + Trait.IN_MEETING * bool(row.meeting_id)
        )
        entries.append(_entry(row.id, row, row.text) | {"window_id": row.window_id or 0, "traits": traits})
    rewrite(connection, entries)


def index_facts(connection: Connection, fact_ids: Collection[int]) -> None:
    """A fact is found by the words of its founding quotes too."""
    if not fact_ids:
        return
    quotes = founding_quotes(connection, fact_ids)
    query = select(facts, wordings.c.text).join(wordings, wordings.c.id == facts.c.statement_id)
    rows = connection.execute(query.where(among(facts.c.id, fact_ids)).order_by(facts.c.id))
    rewrite(
        connection, [_entry(fact_key(row.id), row, " ".join([row.text, *quotes[row.id]])) for row in rows]
    )


def founding_quotes(connection: Connection, fact_ids: Iterable[int]) -> dict[int, list[str]]:
    rows = connection.execute(
        select(fact_source_links.c.fact_id, wordings.c.text)
        .join(wordings)
        .where(among(fact_source_links.c.fact_id, fact_ids), fact_source_links.c.role != Role.REPEATS)
        .where(wordings.c.text.is_not(None))
        .order_by(wordings.c.id)
    )
    quotes: dict[int, list[str]] = defaultdict(list)
    for fact_id, text in rows:
        quotes[fact_id].append(text)
    return quotes


def unindex(connection: Connection, keys: Iterable[int]) -> None:
    """Leaves an empty entry, from which running readers learn of the erasure."""
    rows = connection.execute(select(index_entries).where(among(index_entries.c.key, keys)))
    emptied = {"terms": b"", "vector": None, "traits": Trait.ERASED.value, "embedder": None}
    rewrite(connection, [row._asdict() | emptied for row in rows])


def rewrite(connection: Connection, entries: Sequence[dict[str, Any]]) -> None:
    if entries:
        connection.execute(
            delete(index_entries).where(among(index_entries.c.key, [e["key"] for e in entries]))
        )
        unnumbered = [{name: value for name, value in entry.items() if name != "id"} for entry in entries]
        connection.execute(insert(index_entries), unnumbered)


def _entry(key: int, row: Any, text: str) -> dict[str, Any]:
    return {
        "key": key,
        "channel_id": row.channel_id,
        "author_id": row.author_id,
        "window_id": 0,
        "said_at": row.said_at.timestamp(),
        "traits": 0,
        "terms": terms_of(text).tobytes(),
        "embedder": NOT_EMBEDDED,
        "vector": None,
    }
