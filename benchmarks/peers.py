"""Run teamlore and mem0 on the same messages and questions, with the same embedder, and print the ratios.

    python -m benchmarks.peers [--plot docs/recall-speed.png]

mem0 is installed in an environment of its own, in the user's cache folder. It runs without an LLM
(`infer=False`), so it only stores messages, where teamlore also finds the facts in them.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from sqlalchemy import select

from benchmarks.large_store import CACHE, READERS, build, seed_for
from benchmarks.recall_latency import time_questions
from benchmarks.seed_team import WORKSPACE
from bot.terminal.options import caller_for
from config.settings import Settings
from memory.bootstrap import Memory
from memory.diary.events import Origin, Posted
from memory.diary.record import record
from memory.diary.tables import message_texts, messages
from memory.index.embedder import unit
from workers.drain import drain

MEM0_PACKAGES = ("mem0ai==2.2.1", "chromadb==1.5.9", "tokenizers<1")
NO_TELEMETRY = {"MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False"}

Times = dict[str, list[float]]  # by reader, in milliseconds


def time_import(settings: Settings, posts: list[Posted]) -> float:
    """Until every message is embedded and read for facts. Like mem0, it starts with its embedder loaded."""
    memory = Memory(settings)
    memory.embed(["warm"])
    started = perf_counter()
    with memory.store.write() as connection:
        record(connection, WORKSPACE, posts, Origin.EXPORT)
    if errors := drain(memory):
        raise SystemExit(errors[0])
    seconds = perf_counter() - started
    memory.close()
    return seconds


def write_task(memory: Memory, folder: Path, imported: list[Posted], questions: list[str]) -> None:
    with memory.store.read() as connection, memory.message_index.current(connection) as index:
        said = select(messages.c.id, messages.c.channel_id, message_texts.c.text).join(message_texts)
        rows = connection.execute(said).all()
        np.save(folder / "vectors.npy", unit(index.vectors[index.rows_of([row.id for row in rows])]))
    task = {
        "embedder": [memory.settings.embed.model, memory.settings.embed.file],
        "imported": [[post.channel, post.text] for post in imported],
        "stored": [[str(row.channel_id), row.text] for row in rows],
        "readers": {name: list(map(str, caller_for(memory, name).viewer.channel_ids)) for name in READERS},
        "questions": questions,
    }
    (folder / "task.json").write_text(json.dumps(task))


def run_mem0(folder: Path) -> Any:
    python, uv = CACHE / "mem0" / "bin" / "python", [sys.executable, "-m", "uv", "--quiet"]
    if not python.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, CACHE / "mem0"], check=True)
    subprocess.run([*uv, "pip", "install", "--python", python, *MEM0_PACKAGES], check=True)
    done = subprocess.run(
        [python, "-m", "benchmarks.mem0_side", folder],
        cwd=Path(__file__).parents[1],
        env=os.environ | NO_TELEMETRY | {"MEM0_DIR": str(folder / "mem0-home")},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


def plot(ours: Times, theirs: Times, size: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 2.8), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(READERS))
    for shift, name, times, colour in ((-0.2, "teamlore", ours, "#1f6feb"), (0.2, "mem0", theirs, "#a0a7b0")):
        slow = [np.percentile(times[reader], 95) for reader in READERS]
        axes.bar_label(axes.barh(places + shift, slow, 0.38, label=name, color=colour), fmt="%.0f", padding=3)
    axes.set_yticks(places, [f"{count} of 500 channels" for count in READERS.values()])
    axes.set_xlabel(f"Milliseconds for a question, p95, at {size:,} messages")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stored", type=int, default=100_000, help="messages to search among")
    parser.add_argument("--imported", type=int, default=2000, help="messages to import")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    imported = seed_for(arguments.imported).posts
    questions = seed_for(arguments.stored).questions[: arguments.questions]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("Running teamlore, then mem0. This takes some minutes.", file=sys.stderr)
        seconds = time_import(Settings().embedded_in(folder / "import"), imported)
        build(Settings().embedded_in(folder / "search"), arguments.stored)
        memory = Memory(Settings().embedded_in(folder / "search"))
        ours = {reader: time_questions(memory, reader, questions) for reader in READERS}
        write_task(memory, folder, imported, questions)
        memory.close()
        mem0 = run_mem0(folder)
    rate, their_rate = len(imported) / seconds, len(imported) / mem0["import_seconds"]
    print(f"{'':34}{'teamlore':>9}{'mem0':>9}{'times as fast':>15}")
    print(f"{'import, messages a second':34}{rate:9.0f}{their_rate:9.0f}{rate / their_rate:15.1f}")
    for reader, count in READERS.items():
        for name, percentile in (("median", 50), ("p95", 95)):
            own, other = (np.percentile(times[reader], percentile) for times in (ours, mem0["times"]))
            print(f"{f'search in {count} channels, {name} ms':34}{own:9.1f}{other:9.1f}{other / own:15.1f}")
    if arguments.plot:
        plot(ours, mem0["times"], arguments.stored, arguments.plot)


if __name__ == "__main__":
    main()
