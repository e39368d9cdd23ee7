"""The trained network, run on one passage at a time."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import zstandard

from memory.consolidation.local.passages import MAX_LINE_TOKENS, Floats, Tokens, network_inputs
from memory.errors import ModelError
from memory.index.tokenizer import load_session, load_tokenizer

WEIGHTS = Path(__file__).parent / "weights"
NETWORK_FILE = "network.onnx.zst"
MAX_THREADS = 4


class Outputs(NamedTuple):
    """Logits, but for the vectors."""

    acts: Floats  # line, Act
    kinds: Floats  # line, kind
    flags: Floats  # line, Flag
    links: Floats  # earlier line, later line
    bearings: Floats  # earlier line, later line, Bearing
    answers: Floats  # question, claim
    vectors: Floats  # line, width
    keeps: Floats  # token
    notes: Floats  # line, Note
    titles: Floats  # token


class Network:
    def __init__(self, folder: Path) -> None:
        # Passages are short, so threads do better on one each than on sharing one.
        self._session = load_session(zstandard.decompress((folder / NETWORK_FILE).read_bytes()), threads=1)
        self._tokenizer = load_tokenizer(folder / "tokenizer.json", MAX_LINE_TOKENS)

    def tokenize(self, text: str) -> Sequence[int]:
        return self._tokenizer.encode(text).ids

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        return self._tokenizer.encode(text).offsets

    def run(self, passages: Sequence[Sequence[Tokens]]) -> list[Outputs]:
        """Never batched: quantisation scales are shared across a batch, so one passage would sway another."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as threads:
            return list(threads.map(self._run_one, passages))

    def _run_one(self, passage: Sequence[Tokens]) -> Outputs:
        return Outputs(*(output[0] for output in self._session.run(None, network_inputs([passage]))))


@cache
def load_network(folder: Path) -> Network:
    """One copy serves both extraction and recall."""
    with reading_weights():
        return Network(folder)


@contextmanager
def reading_weights() -> Iterator[None]:
    try:
        yield
    except (OSError, zstandard.ZstdError) as error:
        raise ModelError(f"The local model could not be read ({error}). Reinstall teamlore.") from error
