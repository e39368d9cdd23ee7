"""Real `teamlore import` processes that are killed, raced and starved of disk."""

import json
import resource
import subprocess
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from config.settings import Settings
from memory.bootstrap import Memory
from memory.db.columns import now
from memory.diary.tables import WindowState, message_texts, windows
from memory.facts.tables import facts
from memory.index.claims import index_claims
from memory.index.tables import index_entries
from tests.soak.traffic import find_decisions
from tests.support.servers import wait_until
from tests.support.stack import TEAMLORE
from tests.support.team import START

MESSAGES, DECISIONS = 600, 12


@pytest.fixture
def export(tmp_path, model):
    model.default = find_decisions
    lines = []
    for number in range(MESSAGES):
        is_decision = number % (MESSAGES // DECISIONS) == 0
        text = (
            f"We decided that the zq{number}x service gets its own queue"
            if is_decision
            else f"Build {number} ran"
        )
        time = (START + timedelta(minutes=number)).isoformat()
        lines.append({"id": number, "channel": f"c{number % 3}", "author": "bo", "time": time, "text": text})
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, lines)))


def start_import(**options):
    return subprocess.Popen([TEAMLORE, "import", "chat.jsonl"], stderr=subprocess.PIPE, text=True, **options)


def let_leases_lapse():
    """Instead of waiting for it."""
    with closing(Memory(Settings())) as memory, memory.store.write() as connection:
        connection.execute(update(windows).values(ready_at=now()))
        connection.execute(update(index_claims).values(until=now()))


def assert_whole(cli):
    status = json.loads(cli("status", "--json").stdout)
    assert [status[name] for name in ("messages", "facts", "pending", "failed")] == [
        MESSAGES,
        DECISIONS,
        0,
        0,
    ]
    assert cli("verify").exit_code == 0


def test_an_import_killed_at_each_stage_carries_on(export, team, cli, home):
    stages = [
        select(message_texts),
        select(windows).where(windows.c.lease.is_not(None) | (windows.c.state == WindowState.DONE)),
        select(facts),
    ]
    for stage in stages:
        with start_import() as running:
            wait_until(lambda stage=stage: team.scalar(select(stage.exists())))
            running.kill()
        assert cli("verify").exit_code == 0
        let_leases_lapse()
    assert cli("import", "chat.jsonl").exit_code == 0
    assert_whole(cli)
    assert team.scalar(select(func.count(index_entries.c.vector))) == MESSAGES + DECISIONS


def test_two_imports_at_once_into_a_new_store_make_one_memory(export, cli):
    with start_import() as first, start_import() as second:
        assert [first.communicate()[1], second.communicate()[1]] == ["", ""]
    assert first.returncode == second.returncode == 0
    assert_whole(cli)


@pytest.mark.parametrize("kilobytes", [40, 700])
def test_a_full_disk_gives_one_plain_error_and_loses_nothing(export, cli, kilobytes):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1000, kilobytes * 1000))

    with start_import(preexec_fn=limit_files) as starved:
        (error,) = starved.communicate()[1].splitlines()
    assert starved.returncode == 1
    assert "disk" in error
    assert cli("verify").exit_code == 0
    let_leases_lapse()
    assert cli("import", "chat.jsonl").exit_code == 0
    assert_whole(cli)
