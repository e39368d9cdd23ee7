"""Embeds with a provider's model, through litellm."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memory.errors import ModelError
from memory.llm.provider import addressed, load_litellm, named_errors, with_retries

TEXTS_PER_REQUEST = 96  # the lowest limit among the large providers
TIMEOUT_SECONDS = 30
RETRIES = 3


class LitellmEmbedder:
    def __init__(self, model: str, api_base: str | None) -> None:
        self._model = model
        self._api_base = api_base

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        starts = range(0, len(texts), TEXTS_PER_REQUEST)
        with named_errors(self._model):
            rows = [row for at in starts for row in self._request(texts[at : at + TEXTS_PER_REQUEST])]
            vectors = np.array(rows, dtype=np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ModelError(f"The model {self._model} did not return one vector for each text.")
        return vectors

    def _request(self, texts: Sequence[str]) -> list[list[float]]:
        options = addressed(self._model, self._api_base, None) | {"timeout": TIMEOUT_SECONDS}
        filled = [text if text.strip() else "." for text in texts]  # providers refuse an empty text
        response = with_retries(lambda: load_litellm().embedding(input=filled, **options), RETRIES)
        return [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"])]
