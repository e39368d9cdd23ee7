"""Time every page of the panel over HTTP, on the store that the settings name.

    TEAMLORE_HOME=big python -m benchmarks.large_store 1000000
    TEAMLORE_HOME=big python -m benchmarks.panel

That store holds about 100,000 facts. This adds 10,000 names to it, the busiest in a fifth of the facts.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import accumulate
from random import Random

import httpx
from sqlalchemy import func, insert, select

from benchmarks.large_store import READERS
from bot.commands.caller import Caller
from bot.terminal.options import caller_for
from bot.web.server import start_panel
from config.settings import Settings
from memory.access.passes import issue_link
from memory.bootstrap import Memory
from memory.entities.reads import Entities
from memory.entities.tables import mentions
from memory.facts.browse import browse_facts
from memory.facts.tables import facts

DRAFT_SENTENCES = 40
MORE_NAMES = 10_000


def crowd_with_names(memory: Memory) -> None:
    """The store is copies of a small one, with few names. This gives each fact two more, by Zipf's law."""
    with memory.store.write() as connection:
        if connection.scalar(select(mentions.c.key).filter_by(key="name1")):
            return
        random, weights = Random(0), list(accumulate(1 / rank for rank in range(1, MORE_NAMES + 1)))
        rows = [
            {"fact_id": fact_id, "channel_id": channel_id, "key": f"name{rank}", "name": f"Name {rank}"}
            for fact_id, channel_id in connection.execute(select(facts.c.id, facts.c.channel_id))
            for rank in set(random.choices(range(1, MORE_NAMES + 1), cum_weights=weights, k=2))
        ]
        connection.execute(insert(mentions), rows)


def pages_for(caller: Caller, client: httpx.Client) -> Iterator[tuple[str, str]]:
    with caller.memory.store.read() as connection:
        latest = browse_facts(connection, caller.viewer, [], size=DRAFT_SENTENCES).facts
        name = Entities(connection, caller.viewer, caller.memory.settings.entities).all(1)[0].key
    yield "Start", "/"
    yield "Answer", "/?q=how+long+do+we+keep+the+logs"
    yield "Facts", "/facts"
    yield "Facts, next page", f"/facts?before={latest[-1].id}"
    yield "Facts by word", "/facts?words=days"
    yield "Facts by entity", f"/facts?entity={name}"
    yield "Facts by channel", f"/facts?channel={latest[0].channel_id}"
    yield "Facts, archived", "/facts?status=archived"
    yield "Facts, none matching", "/facts?status=invalidated&kind=insight"
    yield "A fact", f"/facts/{latest[0].label}"
    yield "Timeline", "/timeline"
    yield "Entities", "/entities"
    yield "Entities by name", "/entities?words=an"
    yield "The busiest card", f"/entities/card?name={name}"
    yield "Graph", "/graph"
    yield "Graph around it", f"/graph?name={name}"
    yield "Changes", "/changes"
    yield "Changes by people", "/changes?by=person"
    yield "Health", "/health"
    if caller.viewer.managed_ids:
        yield "Review", "/review"
    draft = client.post("/drafts/create", json={"title": "Benchmark"}).json()["go"]
    text = " ".join(fact.statement for fact in latest)
    client.post(f"{draft}/save", json={"version": "1", "text": text}).raise_for_status()
    yield f"Desk, {DRAFT_SENTENCES} sentences", draft
    client.post(f"{draft}/delete", json={})


@contextmanager
def signed_in(caller: Caller) -> Iterator[httpx.Client]:
    origin = caller.memory.settings.panel.origin
    with caller.memory.store.write() as connection:
        link = issue_link(connection, caller.viewer, timedelta(minutes=1))
    with httpx.Client(base_url=origin, headers={"Origin": origin}, timeout=600, trust_env=False) as client:
        client.post("/sign-in", json={"link": link}).raise_for_status()
        yield client


def milliseconds(client: httpx.Client, path: str, runs: int) -> str:
    """The median on the clock, then of this process's CPU time, which a busy machine disturbs less."""
    client.get(path).raise_for_status()
    timings = []
    for _ in range(runs):
        clock, processor = time.perf_counter(), time.process_time()
        client.get(path)
        timings.append((time.perf_counter() - clock, time.process_time() - processor))
    return "{:.0f} ({:.0f})".format(*(1000 * statistics.median(one) for one in zip(*timings, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--reader", action="append", choices=["operator", *READERS], help="default: all")
    arguments = parser.parse_args()
    memory = Memory(Settings())
    caller_for(memory, next(iter(READERS)))  # refuses any other store, before it is changed
    crowd_with_names(memory)
    with memory.store.read() as connection:
        print(f"{connection.scalar(select(func.count(facts.c.id))):,} facts. Median ms: clock (CPU).")
    with start_panel(memory):
        for reader in arguments.reader or ["operator", *READERS]:
            caller = caller_for(memory, None if reader == "operator" else reader)
            print(f"\n{reader}, {len(caller.viewer.channel_ids)} channels")
            with signed_in(caller) as client:
                for name, path in pages_for(caller, client):
                    print(f"  {name:24}{milliseconds(client, path, arguments.runs)}", flush=True)


if __name__ == "__main__":
    main()
