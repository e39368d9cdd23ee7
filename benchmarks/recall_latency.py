"""Time questions, from the asker's name to the finished reply, in a store that `large_store` built.

TEAMLORE_HOME=big python -m benchmarks.recall_latency
"""

import argparse
import resource
import sys
from time import perf_counter

import numpy as np

from benchmarks.large_store import READERS, SEED_MESSAGES, seed_for
from bot.commands.ask import ask
from bot.terminal.options import caller_for
from config.settings import Settings
from memory.bootstrap import Memory
from memory.recall.question import Question

WARM_UP = "what does everyone think of the plan?"


def time_questions(memory: Memory, reader: str, questions: list[str]) -> list[float]:
    """Milliseconds for each. The first question of a process loads the index, and is not among them."""
    ask(caller_for(memory, reader), Question(WARM_UP))
    times = []
    for question in questions:
        started = perf_counter()
        ask(caller_for(memory, reader), Question(question))
        times.append((perf_counter() - started) * 1000)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--questions", type=int, default=300)
    questions = seed_for(SEED_MESSAGES).questions[: parser.parse_args().questions]
    memory, started = Memory(Settings()), perf_counter()
    time_questions(memory, next(iter(READERS)), [])
    counts = f"{memory.message_index.size:,} messages and {memory.fact_index.size:,} facts"
    print(f"{counts}; the first answer took {perf_counter() - started:.1f} s")
    for reader in READERS:
        median, slow = np.percentile(time_questions(memory, reader, questions), [50, 95])
        print(f"{reader}: median {median:.1f} ms, p95 {slow:.1f} ms")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory {peak / (1e6 if sys.platform == 'darwin' else 1e3):,.0f} MB")
    memory.close()


if __name__ == "__main__":
    main()
