"""Turns text into vectors, with the model that the settings name."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from config.settings import EmbedSettings

Vectors = NDArray[np.int8]

LITELLM_PREFIX = "litellm:"
MAX_EMBEDDED_CHARS = 2000


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row for each text. Raises ModelError."""


def embedder_name(settings: EmbedSettings) -> str:
    """Stored beside each vector, so that two models' vectors never mix."""
    return settings.model if is_remote(settings) else f"{settings.model}/{settings.file}"


def is_remote(settings: EmbedSettings) -> bool:
    return settings.model.startswith(LITELLM_PREFIX)


def load_embedder(settings: EmbedSettings) -> Embedder:
    if is_remote(settings):
        from memory.index.litellm_embedder import LitellmEmbedder

        return LitellmEmbedder(settings.model.removeprefix(LITELLM_PREFIX), settings.api_base)
    from memory.index.onnx_embedder import OnnxEmbedder

    return OnnxEmbedder(settings.model, settings.file)


def embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """A byte for each dimension. Only directions are compared, so the scale need not be kept."""
    vectors = embedder.embed([text[:MAX_EMBEDDED_CHARS] for text in texts])
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return np.asarray(np.round(vectors / peaks * 127), dtype=np.int8)


def unit(vectors: Vectors) -> NDArray[np.float32]:
    floats = vectors.astype(np.float32)
    return np.asarray(floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9))
