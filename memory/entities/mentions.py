"""Stores which entities a fact names, and erases that with the fact."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, delete, insert, select

from memory.db.columns import among
from memory.diary.masking import storable
from memory.entities.names import MAX_MENTIONS, MAX_NAME_CHARS, name_key
from memory.entities.tables import EditKind, entity_edits, mentions
from memory.facts.vocabulary import Mention


def add_mentions(connection: Connection, fact_id: int, channel_id: int, named: Iterable[Mention]) -> None:
    rows = {
        key: {"key": key, "name": storable(one.name), "kind": one.kind, "is_person": one.is_person}
        for one in named
        if (key := name_key(one.name)) and len(one.name) <= MAX_NAME_CHARS
    }
    if rows:
        place = {"fact_id": fact_id, "channel_id": channel_id}
        connection.execute(insert(mentions), [row | place for row in rows.values()][:MAX_MENTIONS])


def erase_mentions(connection: Connection, fact_ids: Collection[int]) -> None:
    """A name that nothing mentions any more takes its edits with it."""
    erased = delete(mentions).where(among(mentions.c.fact_id, fact_ids)).returning(mentions.c.key)
    keys = set(connection.scalars(erased))
    orphaned = [
        edit.id
        for edit in connection.execute(select(entity_edits)).all()
        for key in keys
        & {edit.key, edit.kind in (EditKind.MERGE, EditKind.KEEP_APART) and name_key(edit.value)}
        if not connection.scalar(select(select(mentions).filter_by(key=key).exists()))
    ]
    connection.execute(delete(entity_edits).where(among(entity_edits.c.id, orphaned)))


def erase_edits(connection: Connection, **whose: int) -> None:
    """By `person_id` or `channel_id`."""
    connection.execute(delete(entity_edits).filter_by(**whose))
