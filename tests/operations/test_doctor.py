import json
import socket
from datetime import timedelta

import pytest
from sqlalchemy import update

from memory.db.columns import now
from memory.diary.tables import windows
from tests.support.model_server import Failure


@pytest.fixture
def closed_port():
    """Ours, and refusing connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def faults(cli):
    result = cli("doctor", "--json")
    found = {one["subject"]: one["fix"] for one in json.loads(result.stdout) if one["fix"]}
    assert result.exit_code == bool(found)
    assert "hunter2" not in result.output
    return found


def test_a_fresh_install_has_no_fault(cli):
    result = cli("doctor")
    assert result.exit_code == 0
    assert "ok     Embedder: " in result.stdout


def test_each_fault_comes_with_its_fix(model, team, cli, home, monkeypatch, closed_port):
    team.say("bo", "We will move billing to Postgres")
    with team.memory.store.write() as connection:
        connection.execute(update(windows).values(ready_at=now() - timedelta(hours=1)))
    home.chmod(0o755)
    model.default = Failure(401)
    monkeypatch.setenv("TEAMLORE_REDIS_URL", f"redis://:hunter2@127.0.0.1:{closed_port}")
    monkeypatch.setenv("TEAMLORE_CHROMA_URL", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("TEAMLORE_EMBED_MODEL", str(home))
    found = faults(cli)
    assert found.keys() == {"Work", "Data folder", "LLM", "Redis", "Chroma", "Embedder"}
    assert "teamlore beat" in found["Work"]
    assert "billing" not in model.seen


def test_without_its_database_it_still_checks_the_rest(cli, monkeypatch, closed_port):
    monkeypatch.setenv("TEAMLORE_DATABASE_URL", f"postgresql://me:hunter2@127.0.0.1:{closed_port}/lore")
    monkeypatch.setenv("TEAMLORE_REDIS_URL", "hunter2")
    assert faults(cli).keys() == {"Store", "Redis"}
