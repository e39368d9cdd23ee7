import sqlite3
import threading

import pytest
from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import DatabaseError

from config.settings import Settings
from memory.access.tables import channels
from memory.bootstrap import Memory
from memory.db.copying import lasting_tables
from memory.diary.events import Deleted, Posted
from memory.diary.tables import message_texts
from memory.facts.tables import fact_evolution_log
from memory.index.embedding import count_unembedded, embed_pending
from memory.index.tables import index_entries
from memory.recall.funnel import recall
from memory.recall.question import Question
from tests.support.team import Team

OLD, NEW = "Log retention is 30 days", "Log retention is 90 days"


@pytest.fixture
def database(both_databases):
    return both_databases


def contents(memory, skipping=()):
    with memory.store.read() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in lasting_tables()
            if table not in skipping
        }


def texts(team):
    return [row.text for row in contents(team.memory)["message_texts"]]


def found(team, question):
    return [hit.message.text for hit in recall(team.memory, team.viewer(), Question(question)).hits]


def test_a_running_process_sees_exactly_the_backup_after_a_restore(team, cli):
    team.state(NEW, replaces=team.state(OLD))
    embed_pending(team.memory)
    before = contents(team.memory, [index_entries])
    assert cli("backup", "saved").exit_code == 0
    lost = team.state("The mascot is a purple heron")
    assert "The mascot is a purple heron" in found(team, "heron")

    assert cli("restore-backup", "saved", "--yes").output == "Restored 2 messages.\n"

    assert contents(team.memory, [index_entries]) == before
    assert "The mascot is a purple heron" not in found(team, "heron")
    assert team.state("Invoices go out on Fridays") > lost
    assert found(team, "invoices")[0] == "Invoices go out on Fridays"
    assert NEW in found(team, "log retention")
    with pytest.raises(DatabaseError, match="append-only"), team.memory.store.write() as connection:
        connection.execute(delete(fact_evolution_log))


def test_a_restore_brings_back_nothing_that_was_erased_since(team, cli, home):
    team.say("bo", "This one stays")
    deleted, edited = team.say("bo", "The door code is zanzibar"), team.say("bo", "Meet at quagmire lane")
    team.state("Cy likes xylophones", author="cy")
    team.say("ana", "Salaries are frozen", "leads")
    cli("backup", "saved")
    team.later(hours=1)
    team.record(
        Deleted("general", deleted.source_id, team.clock),
        Posted("general", edited.source_id, "bo", edited.said_at, "Meet at the mill", edited_at=team.clock),
    )
    cli("forget", "--person", "cy")
    cli("forget", "--channel", "leads")
    with team.memory.store.write() as connection:
        connection.execute(update(channels).filter_by(name="support").values(is_local_only=True))

    assert cli("restore-backup", "saved", "--yes").exit_code == 0

    team.say("cy", "An old remark, imported later")
    assert texts(team) == ["This one stays", "Meet at the mill"]
    assert team.scalar(select(channels.c.is_local_only).filter_by(name="support"))
    on_disk = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(word in on_disk for word in (b"zanzibar", b"quagmire", b"xylophones", b"Salaries"))


def test_a_backup_taken_during_writes_is_sound_and_restores_elsewhere(team, cli, tmp_path, monkeypatch):
    team.state(OLD)
    stop = threading.Event()

    def keep_deciding():
        while not stop.is_set():
            team.state(NEW)

    writer = threading.Thread(target=keep_deciding)
    writer.start()
    try:
        assert cli("backup", "saved").exit_code == 0
    finally:
        stop.set()
        writer.join()
    monkeypatch.delenv("TEAMLORE_DATABASE_URL", raising=False)
    monkeypatch.setenv("TEAMLORE_HOME", str(tmp_path / "elsewhere"))
    assert cli("restore-backup", "saved").exit_code == 0
    assert cli("verify").exit_code == 0
    assert OLD in cli("facts").output
    assert (tmp_path / "saved").stat().st_mode & 0o077 == 0


def test_bad_backups_and_missing_consent_change_nothing(team, cli, tmp_path):
    team.state(OLD)
    cli("backup", "saved")
    team.state(NEW)
    before, saved = contents(team.memory), (tmp_path / "saved").read_bytes()
    for name, data in {"empty": b"", "text": b"hello " * 200, "cut": saved[:-20_000], "newer": saved}.items():
        (tmp_path / name).write_bytes(data)
    with sqlite3.connect("newer") as newer:
        newer.execute("UPDATE alembic_version SET version_num = '9999'")

    for name in ("empty", "text", "cut"):
        assert "not a teamlore backup" in cli("restore-backup", name, "--yes").stderr
    assert "newer teamlore" in cli("restore-backup", "newer", "--yes").stderr
    assert "2 messages with the backup's 1 message. Add --yes" in cli("restore-backup", "saved").stderr
    assert "already exists" in cli("backup", "saved").stderr
    assert contents(team.memory) == before
    assert (tmp_path / "saved").read_bytes() == saved


def test_copy_to_moves_every_row_and_refuses_a_used_database(team, cli, postgres):
    team.state(NEW, replaces=team.state(OLD))
    embed_pending(team.memory)
    with team.memory.store.write() as connection:
        connection.execute(update(channels).filter_by(name="general").values(audience_id=3))
    url = postgres.new_database()

    assert cli("copy-to", url).exit_code == 0

    copy = Memory(Settings(database_url=url))
    assert contents(copy) == contents(team.memory)
    assert Team(copy, "T2").state("Invoices go out on Fridays") == 3
    assert "already holds" in cli("copy-to", url).stderr
    copy.close()


def test_reindex_mends_the_index_under_a_running_process(team, cli):
    team.state(OLD)
    team.record(Deleted("general", team.say("bo", "Oops").source_id, team.clock))
    with team.memory.store.write() as connection:
        connection.execute(delete(index_entries).where(index_entries.c.key == 1))
    assert OLD not in found(team, "log retention")
    assert cli("verify").exit_code == 1

    assert cli("reindex").exit_code == 0

    assert found(team, "log retention") == [OLD]
    with team.memory.store.read() as connection:
        assert count_unembedded(connection, team.memory) == 0
        assert connection.scalar(select(func.count()).select_from(message_texts)) == 1
