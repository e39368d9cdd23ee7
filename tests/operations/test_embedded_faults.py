"""Real `teamlore import` processes that are killed, raced and starved of disk."""

import json
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select, update

from config.settings import Settings
from memory.bootstrap import Memory
from memory.db.columns import now
from memory.db.store import Store, sqlite_url
from memory.diary.tables import windows
from memory.index.claims import index_claims
from memory.index.tables import index_entries
from tests.support.team import START

MESSAGES, DECISIONS = 600, 12


@pytest.fixture
def export(tmp_path):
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


def start_import(*death, **options):
    command = [sys.executable, Path(__file__).with_name("doomed_import.py"), *map(str, death)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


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
    with closing(Memory(Settings())) as memory, memory.store.read() as connection:
        assert connection.scalar(select(func.count(index_entries.c.vector))) == MESSAGES + DECISIONS


def finish_import():
    let_leases_lapse()
    with start_import() as last:
        assert last.communicate()[1] == ""


def test_an_import_killed_at_any_stage_carries_on(export, cli):
    # While it makes the schema, records, claims entries, and commits its first facts and then later ones.
    deaths = [
        ("facts", 1),
        ("index_entries", 5),
        ("index_claims", 2),
        ("fact_evolution_log", 2),
        ("facts", 7),
    ]
    for death in deaths:
        with start_import(*death) as doomed:
            assert doomed.wait() == -signal.SIGKILL, death
        if death != deaths[0]:
            assert cli("verify").exit_code == 0
            let_leases_lapse()
    finish_import()
    assert_whole(cli)


def test_a_new_store_waits_for_whoever_is_opening_it_too(home):
    url = sqlite_url(home)
    rival = sqlite3.connect(url.database, check_same_thread=False)
    rival.execute("BEGIN IMMEDIATE")
    threading.Timer(0.3, rival.close).start()
    with closing(Store(url)) as store, store.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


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
    finish_import()
    assert_whole(cli)
