import pytest
from sqlalchemy import select

from bot.importers.ingest import Tally, ingest
from bot.importers.recognise import open_sources
from memory.access.tables import channels
from memory.db.store import Store, sqlite_url
from memory.diary.record import Effect
from memory.diary.tables import diary_events, meetings, messages
from tests.importers import files

CONTENTS = {
    "slack": files.slack_export(),
    "discord": {"plans.json": files.discord_export()},
    "lines": {"chat.jsonl": files.json_line()},
    "meeting": {"transcript.vtt": files.ZOOM_VTT, "chat.txt": files.ZOOM_CHAT},
}


@pytest.mark.parametrize("kind", CONTENTS)
def test_a_copy_under_another_name_changes_nothing(tmp_path, kind):
    store = Store(sqlite_url(tmp_path / "home"))

    def import_as(folder):
        tally = Tally()
        path = files.write_folder(tmp_path / folder, CONTENTS[kind])
        for source in open_sources(path, timezone=files.UTC_ZONE):
            ingest(store, source, tally)
        with store.read() as connection:
            tables = (channels, meetings, messages, diary_events)
            return set(+tally.effects), [connection.execute(select(table)).all() for table in tables]

    effects, rows = import_as("2024-03-05 Launch")
    assert effects == {Effect.NEW}
    assert import_as("2025-06-01 Copy") == ({Effect.UNCHANGED}, rows)
    store.engine.dispose()
