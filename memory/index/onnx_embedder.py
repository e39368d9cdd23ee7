"""A sentence embedder that runs on this machine."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray

from memory.errors import ModelError
from memory.index.tokenizer import load_session, load_tokenizer

MAX_TOKENS = 192
TOKENS_PER_BATCH = 1024


class OnnxEmbedder:
    def __init__(self, model: str, file: str) -> None:
        try:
            self._tokenizer = load_tokenizer(_model_file(model, "tokenizer.json"), MAX_TOKENS)
            self._session = load_session(_model_file(model, file))
        except Exception as error:  # the hub, tokenizers and onnxruntime share no narrower type
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"Could not load the embedder {model} ({file}): {cause} "
                "Check the network, or point TEAMLORE_EMBED_MODEL at a folder that holds the model."
            ) from error
        self._inputs = {model_input.name for model_input in self._session.get_inputs()}

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.stack([tokens.mean(axis=0) for tokens in self.embed_tokens(texts)])

    def embed_tokens(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """For each text, a row for each of its tokens."""
        encoded = [self._tokenizer.encode(text).ids for text in texts]
        states: dict[int, NDArray[np.float32]] = {}
        for batch in _batches_of_like_length(encoded):
            ids = np.zeros((len(batch), len(encoded[batch[-1]])), dtype=np.int64)
            mask = np.zeros_like(ids)
            for row, position in enumerate(batch):
                ids[row, : len(encoded[position])] = encoded[position]
                mask[row, : len(encoded[position])] = 1
            offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            hidden = self._session.run(None, {name: offered[name] for name in self._inputs})[0]
            states |= {position: hidden[row, : len(encoded[position])] for row, position in enumerate(batch)}
        return [states[position] for position in range(len(texts))]


def _batches_of_like_length(encoded: list[list[int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    for position in sorted(range(len(encoded)), key=lambda index: len(encoded[index])):
        if batch and (len(batch) + 1) * len(encoded[position]) > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def _model_file(model: str, name: str) -> Path:
    """Goes to the network only on first use."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder / name
    cached = try_to_load_from_cache(model, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
