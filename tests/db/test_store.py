import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text, update

from config.settings import Settings
from memory.access.tables import channels
from memory.db.schema import metadata
from memory.db.store import SQLITE_FILE, Store
from memory.errors import StoreError


def test_the_migrations_give_the_schema_that_the_code_expects(both_databases, memory):
    with memory.store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_store_from_a_newer_version_is_refused_untouched(both_databases, memory):
    with memory.store.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer teamlore"):
        Store.open(Settings())
    with memory.store.read() as connection:
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


def test_the_data_folder_is_private(team, home):
    assert {path.stat().st_mode & 0o077 for path in (home, *home.iterdir())} == {0}


def test_a_damaged_store_gets_one_plain_line(cli, home):
    home.mkdir()
    (home / SQLITE_FILE).write_bytes(b"not a database" * 100)
    result = cli("status")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert "not a database" in result.stderr


def test_an_upgrade_marks_the_transcripts_of_local_only_channels(both_databases, team):
    audiences = {"support": "leads", "general": "support"}
    with team.memory.store.write() as connection:
        connection.execute(update(channels).filter_by(name="leads").values(is_local_only=True))
        for name, audience in audiences.items():
            audience_id = connection.scalar(select(channels.c.id).filter_by(name=audience))
            connection.execute(update(channels).filter_by(name=name).values(audience_id=audience_id))
        connection.execute(text("UPDATE alembic_version SET version_num = '0001'"))
    Store.open(Settings()).close()
    with team.memory.store.read() as connection:
        marked = connection.scalars(select(channels.c.name).where(channels.c.is_local_only))
        assert sorted(marked) == ["leads", "support"]
