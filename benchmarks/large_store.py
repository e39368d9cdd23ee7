"""Fill an empty store, the one that the settings name, with a large team's history.

    TEAMLORE_HOME=big python -m benchmarks.large_store 100000

20,000 messages go through the real write path. SQL then copies them, with their facts and vectors, into
further channels. The people `reads-1`, `reads-20` and `reads-400` are members of that many.
"""

import argparse
from random import Random
from typing import Any

from platformdirs import user_cache_path
from sqlalchemy import Column, ColumnElement, Connection, Table, case, func, insert, select

from benchmarks.seed_team import WORKSPACE, RememberingMemory, Seed, english_teams, make_seed, record_seed
from config.settings import Settings
from memory.access.tables import channels, memberships, people
from memory.diary.events import Origin, PersonInfo
from memory.diary.record import record
from memory.diary.tables import diary_events, message_texts, messages, windows
from memory.entities.tables import mentions
from memory.facts.tables import fact_evolution_log, fact_links, fact_source_links, facts, wordings
from memory.index.tables import index_entries

CACHE = user_cache_path("teamlore-benchmarks")
SEED_MESSAGES = 20_000
CHANNELS = 500
READERS = {f"reads-{count}": count for count in (1, 20, 400)}

_COPIED = (channels, windows, messages, message_texts, diary_events, facts, wordings)
_COPIED += (fact_source_links, fact_links, mentions, index_entries)
# Ids that no foreign key declares, in columns or in the log's JSON.
_TABLE_OF = {"channel_id": channels, "window_id": windows, "statement_id": wordings, "quote_id": wordings}
_TABLE_OF |= {"message_id": messages, "fact_id": facts, "source_id": facts, "target_id": facts}


def seed_for(size: int) -> Seed:
    copies = max(size // SEED_MESSAGES, 1)
    return make_seed(min(size, SEED_MESSAGES), max(CHANNELS // copies, 1), english_teams())


def build(settings: Settings, size: int) -> None:
    memory = RememberingMemory(settings, CACHE)
    with memory.store.read() as connection:
        if connection.scalar(select(channels.c.id)):
            raise SystemExit("That store is not empty.")
    record_seed(memory, seed_for(size))
    with memory.store.write() as connection:
        copier = _Copier(connection)
        for number in range(1, size // SEED_MESSAGES):
            copier.copy(number)
        _add_readers(connection)
        if not memory.store.is_sqlite:
            copier.advance_sequences()
            connection.exec_driver_sql("ANALYZE")
    memory.close()


class _Copier:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        numbered = [table for table in _COPIED if "id" in table.c]
        self._last = {table: connection.scalar(select(func.max(table.c.id))) or 0 for table in numbered}
        entries = connection.execute(select(fact_evolution_log).order_by(fact_evolution_log.c.id))
        self._log = [{name: value for name, value in e._asdict().items() if name != "id"} for e in entries]

    def copy(self, number: int) -> None:
        for table in _COPIED:
            key = next(iter(table.primary_key))
            original = select(*(self._shifted(column, number) for column in table.c))
            original = original.where(key <= self._last[_numbered_by(key)]).order_by(key)
            self._connection.execute(insert(table).from_select(list(table.c), original))
        self._connection.execute(insert(fact_evolution_log), self._shifted_json(self._log, number))

    def advance_sequences(self) -> None:
        for table in self._last:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            self._connection.execute(select(func.setval(sequence, func.max(table.c.id))))

    def _shifted(self, column: Column[Any], number: int) -> ColumnElement[Any]:
        if column is channels.c.name or column is channels.c.external_id:
            return column + f"-{number}"
        if column is index_entries.c.key:
            return column + number * case((column > 0, self._last[messages]), else_=-self._last[facts])
        table = _numbered_by(column)
        return (
            case((column > 0, column + number * self._last[table]), else_=column)
            if table is not None
            else column
        )

    def _shifted_json(self, value: Any, number: int, name: str = "") -> Any:
        if isinstance(value, list):
            return [self._shifted_json(item, number) for item in value]
        if isinstance(value, dict):
            return {key: self._shifted_json(item, number, key) for key, item in value.items()}
        return value + number * self._last[_TABLE_OF[name]] if name in _TABLE_OF and value else value


def _numbered_by(column: Column[Any]) -> Table | None:
    if column.name == "id":
        return column.table
    return _TABLE_OF.get(column.name) if column.type.python_type is int else None


def _add_readers(connection: Connection) -> None:
    record(connection, WORKSPACE, [PersonInfo(name, name, name) for name in READERS], Origin.EXPORT)
    channel_ids = connection.scalars(select(channels.c.id).order_by(channels.c.id)).all()
    for name, count in READERS.items():
        person_id = connection.scalar(select(people.c.id).filter_by(external_id=name))
        joined = Random(count).sample(channel_ids, min(count, len(channel_ids)))
        connection.execute(
            insert(memberships), [{"channel_id": id_, "person_id": person_id} for id_ in joined]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("messages", type=int, help=f"above {SEED_MESSAGES:,}, a multiple of that")
    build(Settings(), parser.parse_args().messages)


if __name__ == "__main__":
    main()
