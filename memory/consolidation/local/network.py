"""The trained network, run on one passage at a time."""

import gzip
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memory.consolidation.local.passages import MAX_LINE_TOKENS, Floats, Tokens, network_inputs
from memory.index.tokenizer import load_session, load_tokenizer

MAX_THREADS = 4


class Outputs(NamedTuple):
    """Logits, but for the vectors."""

    acts: Floats  # line, Act
    kinds: Floats  # line, kind
    flags: Floats  # line, Flag
    links: Floats  # earlier line, later line
    bearings: Floats  # earlier line, later line, Bearing
    vectors: Floats  # line, width
    keeps: Floats  # token


class Network:
    def __init__(self, folder: Path) -> None:
        # Passages are short, so threads do better on one each than on sharing one.
        self._session = load_session(gzip.decompress((folder / "network.onnx.gz").read_bytes()), threads=1)
        self._tokenizer = load_tokenizer(folder / "tokenizer.json", MAX_LINE_TOKENS)

    def tokenize(self, text: str) -> Sequence[int]:
        return self._tokenizer.encode(text).ids

    def run(self, passages: Sequence[Sequence[Tokens]]) -> list[Outputs]:
        """Never batched: quantisation scales are shared across a batch, so one passage would sway another."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as threads:
            return list(threads.map(self._run_one, passages))

    def _run_one(self, passage: Sequence[Tokens]) -> Outputs:
        return Outputs(*(output[0] for output in self._session.run(None, network_inputs([passage]))))


def softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def sigmoid(logits: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32)
