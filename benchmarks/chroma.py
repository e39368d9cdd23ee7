"""Time a search's vector step through Chroma and by exact scoring, to choose TEAMLORE_CHROMA_MIN_ROWS.

    python -m benchmarks.chroma http://127.0.0.1:8000 25000 100000

It fills a collection of its own with seeded vectors, and empties it afterwards.
"""

import argparse
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import simsimd

from memory.index.bm25 import best
from memory.index.chroma import ENTRIES_PER_STEP
from memory.index.chroma_client import ChromaClient
from memory.index.embedder import Vectors
from memory.recall.matching import SHORTLIST
from memory.recall.shortlist import OVER_FETCH

COLLECTION = "teamlore-benchmark"
DIMENSIONS, TOPICS, QUESTIONS = 384, 24, 40


def seeded_vectors(count: int) -> Vectors:
    """Like sentence vectors, they vary along far fewer directions than they have dimensions."""
    random = np.random.default_rng(0)
    mixes = random.standard_normal((count, TOPICS), dtype=np.float32)
    vectors = mixes @ random.standard_normal((TOPICS, DIMENSIONS), dtype=np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * 500, dtype=np.int8)


def timed(search: Callable[[Vectors], list[int]], questions: Vectors) -> tuple[float, list[list[int]]]:
    """The median of each question's best time, which other work on the machine disturbs least."""
    times = [min(timeit.repeat(partial(search, one), number=1, repeat=5)) for one in questions]
    return float(np.median(times)) * 1000, list(map(search, questions))


def compare(client: ChromaClient, collection: str, vectors: Vectors, questions: Vectors) -> str:
    def exactly(question: Vectors) -> list[int]:
        dots = np.asarray(simsimd.cdist(question[None], vectors, metric="dot", out_dtype="float32"))
        return list(best(dots[0], SHORTLIST))

    exact_ms, wanted = timed(exactly, questions)
    chroma_ms, got = timed(lambda one: client.query(collection, one, SHORTLIST * OVER_FETCH), questions)
    share = np.mean([len(set(a) & set(b)) / SHORTLIST for a, b in zip(wanted, got, strict=True)])
    return f"{len(vectors):,} rows: exact {exact_ms:.1f} ms, Chroma {chroma_ms:.1f} ms, finding {share:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("sizes", type=int, nargs="+")
    arguments = parser.parse_args()
    client, vectors = ChromaClient(arguments.url), seeded_vectors(max(arguments.sizes) + QUESTIONS)
    collection, held = client.create_afresh(COLLECTION), 0
    try:
        for size in sorted(arguments.sizes):
            for start in range(held, size, ENTRIES_PER_STEP):
                held = min(start + ENTRIES_PER_STEP, size)
                client.upsert(collection, range(start, held), vectors[start:held])
            print(compare(client, collection, vectors[:size], vectors[-QUESTIONS:]), flush=True)
    finally:
        client.create_afresh(COLLECTION)


if __name__ == "__main__":
    main()
