"""mem0's half of `peers`, run by the Python of mem0's own environment. It prints its timings as JSON."""

import json
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from mem0 import Memory

from memory.index.onnx_embedder import OnnxEmbedder

ROWS_PER_INSERT = 5000


class SameEmbedder:
    def __init__(self, model: str, file: str) -> None:
        self._embedder = OnnxEmbedder(model, file)

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        vector = self._embedder.embed([text])[0]
        return list((vector / np.linalg.norm(vector)).tolist())


def open_mem0(folder: Path, embedder: SameEmbedder) -> Memory:
    """On Chroma. It wants a model and an embedder from OpenAI at the start; neither is ever called."""
    folder.mkdir()
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    store = {"provider": "chroma", "config": {"collection_name": "messages", "path": str(folder / "chroma")}}
    config = {"vector_store": store, "llm": unused, "embedder": unused}
    mem0 = Memory.from_config(config | {"history_db_path": str(folder / "history.db")})
    mem0.embedding_model = embedder
    return mem0


def time_import(mem0: Memory, said: list[list[str]]) -> float:
    started = perf_counter()
    for channel, text in said:
        mem0.add(text, user_id="team", metadata={"channel": channel}, infer=False)
    return perf_counter() - started


def fill(mem0: Memory, said: list[list[str]], vectors: Any) -> None:
    """Straight into its vector store, with the vectors that teamlore has."""
    for start in range(0, len(said), ROWS_PER_INSERT):
        rows = range(start, min(start + ROWS_PER_INSERT, len(said)))
        payloads = [{"user_id": "team", "channel": said[row][0], "data": said[row][1]} for row in rows]
        mem0.vector_store.insert(vectors[start : rows.stop].tolist(), payloads, list(map(str, rows)))


def time_questions(mem0: Memory, channels: list[str], questions: list[str]) -> list[float]:
    filters = {"user_id": "team", "channel": {"in": channels}}
    times = []
    for question in [questions[0], *questions]:
        started = perf_counter()
        results = mem0.search(question, top_k=10, filters=filters, threshold=0)["results"]
        times.append((perf_counter() - started) * 1000)
        if not results or any(result["metadata"]["channel"] not in channels for result in results):
            raise SystemExit("mem0 found nothing, or did not apply the filter.")
    return times[1:]


def main() -> None:
    folder = Path(sys.argv[1])
    task = json.loads((folder / "task.json").read_bytes())
    embedder = SameEmbedder(*task["embedder"])
    import_seconds = time_import(open_mem0(folder / "mem0-import", embedder), task["imported"])
    mem0 = open_mem0(folder / "mem0-search", embedder)
    fill(mem0, task["stored"], np.load(folder / "vectors.npy"))
    times = {name: time_questions(mem0, ids, task["questions"]) for name, ids in task["readers"].items()}
    print(json.dumps({"import_seconds": import_seconds, "times": times}))


if __name__ == "__main__":
    main()
