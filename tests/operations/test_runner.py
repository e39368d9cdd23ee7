import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from memory.errors import ModelError
from memory.index import claims, embedding
from memory.index.embedding import embed_pending
from memory.index.tables import index_entries
from tests.support.servers import wait_until
from workers.drain import measure_backlog
from workers.jobs import Job
from workers.runner import Runner


def test_a_failing_job_is_tried_again_and_a_stuck_one_holds_up_no_other(memory):
    outcomes, released = [3, ValueError(), 4], threading.Event()

    def flaky(_memory):
        outcome = outcomes.pop(0) if outcomes else 0
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    runner = Runner(memory, [Job("stuck", lambda _: released.wait() and 0, 600), Job("flaky", flaky, 600)])
    with runner.running():
        wait_until(lambda: runner.done["flaky"] == 7)
        released.set()
    assert runner.failures == {"flaky": 1}


def test_without_timers_a_job_looks_once_for_each_wake_up(memory):
    looks = []
    runner = Runner(memory, [Job("look", lambda _: looks.append(1) or 0, 0)], has_timers=False)
    with runner.running():
        wait_until(lambda: looks)
        runner.wake("unknown")
        runner.wake("look")
        wait_until(lambda: len(looks) > 1)
    assert len(looks) == 2


def intercept_embedding(memory, monkeypatch, before):
    real = memory.embed
    monkeypatch.setattr(memory, "embed", lambda texts: [before(texts), real(texts)][1])


def test_two_workers_embed_different_entries_at_once(both_databases, team, monkeypatch):
    texts = [team.say("bo", f"Message number {number}").text for number in range(6)]
    monkeypatch.setattr(embedding, "ENTRIES_PER_STEP", 3)
    both_working, embedded = threading.Barrier(2, timeout=120), []
    intercept_embedding(team.memory, monkeypatch, lambda batch: (embedded.extend(batch), both_working.wait()))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(embed_pending, [team.memory] * 2)) == [3, 3]
    assert sorted(embedded) == texts


@pytest.mark.parametrize(("lasts", "taken"), [(timedelta(hours=1), 0), (timedelta(), 1)])
def test_a_dead_workers_claim_lapses(team, monkeypatch, lasts, taken):
    team.say("bo", "Hello there")
    monkeypatch.setattr(claims, "CLAIM_LASTS", lasts)
    with team.memory.store.write() as connection:
        claims.claim(connection, claims.Purpose.EMBED, 1, 100)
    assert embed_pending(team.memory) == taken


def test_a_message_that_breaks_the_embedder_blocks_no_other(team, monkeypatch):
    posts = [team.say("bo", text) for text in ("First", "Second", "poison", "Fourth", "Fifth")]

    def choke(texts):
        if "poison" in texts:
            raise ModelError("Refused.")

    intercept_embedding(team.memory, monkeypatch, choke)
    assert embed_pending(team.memory) == 5
    assert measure_backlog(team.memory).unembedded == 0
    without = select(index_entries.c.key).where(index_entries.c.vector.is_(None))
    with team.memory.store.read() as connection:
        assert connection.scalars(without).all() == [team.quote(posts[2]).message_id]


def test_an_embedder_outage_leaves_the_entries_waiting_and_unclaimed(team, monkeypatch):
    team.say("bo", "Hello there")

    def fail(_texts):
        raise ModelError("Away.")

    with monkeypatch.context() as outage, pytest.raises(ModelError):
        intercept_embedding(team.memory, outage, fail)
        embed_pending(team.memory)
    assert embed_pending(team.memory) == 1
