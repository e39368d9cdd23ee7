import json
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from bot.commands.status import status
from memory.consolidation.pipeline import consolidate_next
from memory.consolidation.retrying import retry_failed
from memory.db.columns import now
from memory.diary.tables import WindowState, windows
from memory.facts.tables import reports
from memory.facts.verdicts import Verdicts
from memory.facts.vocabulary import Status
from tests.llm.scripts import keep_local
from tests.support.model_server import Failure, Hang
from tests.support.team import START


def write_chat(path, count):
    rows = [
        {"id": str(n), "channel": "ops", "author": "ana", "text": f"crate {n} goes in the loft"}
        | {"time": (START + timedelta(hours=n // 10, seconds=n)).isoformat()}
        for n in range(count)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def counts(cli):
    return json.loads(cli("status", "--json").stdout)


def test_import_stops_with_the_cause_and_retry_finishes(reader, model, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("workers.drain.MAX_SECONDS_OF_FAILURE", 3600)
    model.default = Failure(401)
    stopped = cli("import", write_chat(tmp_path / "chat.jsonl", 600))
    assert stopped.exit_code == 1
    assert "refused the key" in stopped.stderr
    assert "Estimate: 600 messages for openai/gpt-4o-mini" in stopped.stderr
    waiting = counts(cli)
    assert (waiting["failed"], waiting["pending"]) == (500, 100)
    found = json.loads(cli("ask", "crate 599", "--json").stdout)["messages"]
    assert "599" in [message["source_id"] for message in found]
    assert cli("retry").exit_code == 1

    model.default = reader
    reader.finds("crate 599 goes in the loft")
    assert cli("retry").exit_code == 0
    done = counts(cli)
    assert (done["failed"], done["pending"], done["facts"]) == (0, 0, 1)
    assert done["llm"]["total"]["prompt_chars"] / 600 < 550


def test_one_slow_failure_is_enough_to_stop_an_import(model, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("workers.drain.MAX_SECONDS_OF_FAILURE", 0)
    for name, value in {"TIMEOUT_SECONDS": "0.2", "RETRIES": "0", "PARALLEL_REQUESTS": "1"}.items():
        monkeypatch.setenv(f"TEAMLORE_LLM_{name}", value)
    model.default = Hang()
    stopped = cli("import", write_chat(tmp_path / "chat.jsonl", 260))
    assert (stopped.exit_code, "timed out" in stopped.stderr) == (1, True)
    assert len(model.requests) <= 1
    assert counts(cli)["pending"] == 10


def test_a_spent_budget_stops_the_work_visibly(reader, model, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAMLORE_LLM_DAILY_DOLLARS", "0")
    assert "daily budget of $0.00 is spent" in cli("import", write_chat(tmp_path / "c.jsonl", 3)).stderr
    assert "TEAMLORE_LLM_DAILY_DOLLARS" in cli("status").stdout
    assert model.requests == []


def test_only_the_operator_sees_the_ledger(reader, team):
    team.say("bo", "the loft is full")
    team.settle()
    assert "Today: 1 call" in status(team.caller()).text
    assert "llm" not in status(team.caller("ana")).data


@pytest.fixture
def read_locally(reader, team):
    """Facts as the local model might have left them: a missed replacement, junk, and a missed fact."""
    keep_local(team, "leads")
    texts = ["retention is 30 days", "retention is 90 days", "we ban Mondays", "the loft code is blue"]
    ids = [team.state(text) for text in texts]
    team.state("heron launches in May", channel="leads")
    team.later(days=1)
    team.say("bo", "backups are nightly")
    with team.memory.store.write() as connection:
        connection.execute(update(windows).values(state=WindowState.DONE, extractor="local-1"))
    return ids


def test_reprocess_adds_what_was_missed_and_keeps_verdicts(
    both_databases, read_locally, reader, model, team, cli
):
    old, new, joke, wrong = read_locally
    viewer = team.viewer("ana")
    with team.memory.store.write() as connection:
        Verdicts.on(connection, viewer, wrong).invalidate("It never was.")
    for text in (
        "retention is 30 days",
        "retention is 90 days",
        "the loft code is blue",
        "backups are nightly",
    ):
        reader.finds(f"{text.capitalize()}.", text)
    reader.links_up("90 days", "replaces", "30 days")
    reader.links_up("90 days", "same", "code is blue")

    assert "Estimate: 5 messages" in cli("reprocess", "--estimate").stdout
    assert model.requests == []
    assert "1 new fact, 1 new link, 1 sent to review" in cli("reprocess").stdout
    assert team.fact(old).standing.replaced_by == new
    assert (team.fact(new).status, team.fact(wrong).status) == (Status.ACTIVE, Status.INVALIDATED)
    assert team.scalar(select(reports.c.fact_id).where(~reports.c.is_closed)) == joke
    assert team.facts()[-1].statement == "Backups are nightly."
    assert "heron" not in model.seen
    assert "0 conversations again: 0 new facts, 0 new links" in cli("reprocess").stdout


@pytest.mark.parametrize("command", [["reprocess"], ["tune", "."]])
def test_without_a_model_the_setting_is_named(cli, command):
    refused = cli(*command)
    assert (refused.exit_code, "TEAMLORE_LLM_MODEL" in refused.stderr) == (1, True)


@pytest.mark.parametrize("outage", [Failure(503), Failure(401), "no JSON here"])
def test_a_long_outage_costs_tiny_requests_and_ends_within_a_minute(reader, model, team, monkeypatch, outage):
    clock = [START]
    for module in ("leases", "retrying"):
        monkeypatch.setattr(f"memory.consolidation.{module}.now", lambda: clock[0])

    def run_job(seconds):
        for _ in range(seconds // 5):
            clock[0] += timedelta(seconds=5)
            while retry_failed(team.memory):
                pass

    reader.finds("crate 1 goes in the loft")
    for channel in ("general", "support", "leads"):
        team.say("bo", "crate 1 goes in the loft", channel)
    clock[0] = now() + timedelta(seconds=1)
    model.default = outage
    assert len(consolidate_next(team.memory).errors) == 3

    model.requests.clear()
    run_job(20 * 60)
    assert "crate" not in model.seen
    assert 0 < len(model.requests) <= 40 * (2 if isinstance(outage, str) else 1)  # nonsense gets its repair

    model.default = reader
    run_job(35)
    assert (status(team.caller()).data["failed"], len(team.facts())) == (0, 3)


def test_a_window_that_fails_while_the_model_answers_waits_longer_each_time(reader, model, team):
    team.say("bo", "crate 1 goes in the loft")
    model.default = lambda request: Failure(400) if "crate" in request.text else {}
    consolidate_next(team.memory)
    for _ in range(4):
        with team.memory.store.write() as connection:
            connection.execute(update(windows).values(ready_at=START))
        assert retry_failed(team.memory) == 1
    assert team.scalar(select(windows.c.ready_at)) > now() + timedelta(minutes=1)
