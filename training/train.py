"""Train the local extractor's network. Needs the packages of training/requirements.txt.

python -m training.train OUT_FOLDER --meetings AMI_TRAINING_FOLDER
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from transformers import AutoModel

from memory.consolidation.local.passages import Tokenize
from training.augment import spoken, varied
from training.corpus import Workspace, read_corpus
from training.examples import Claims, Example, window_examples
from training.export import export
from training.losses import batch_loss, run, subject_loss
from training.meetings import read_meetings
from training.network import Network
from training.split import is_held_back
from training.vocabulary import bilingual_vocabulary

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_TOKENS = 900
BATCHES_PER_STEP = 2
ENCODER_RATE, HEAD_RATE, BIAS_RATE, WORD_RATE = 1.5e-4, 1e-3, 1e-2, 1e-3
QUIET_SPEECH_SHARE = 0.12  # of the meeting passages that settle nothing, in each epoch
SPOKEN_CHAT_SHARE = 0.1

Loss = Callable[[], torch.Tensor]


class Trainer:
    def __init__(self, network: Network, tokenize: Tokenize, first_new_word: int) -> None:
        self.network, self.tokenize, self.first_new_word = network, tokenize, first_new_word
        self.random = Random(0)
        groups: dict[float, list[torch.Tensor]] = {ENCODER_RATE: [], HEAD_RATE: [], BIAS_RATE: []}
        for name, parameter in network.named_parameters():
            if name.endswith("placing_bias"):
                groups[BIAS_RATE].append(parameter)
            elif not name.startswith(("words", "places")):
                groups[HEAD_RATE if name.startswith(("heads", "tags")) else ENCODER_RATE].append(parameter)
        self.dense = [parameter for group in groups.values() for parameter in group]
        self.optimisers = (
            torch.optim.AdamW(
                [{"params": group, "peak": rate} for rate, group in groups.items()], fused=True
            ),
            torch.optim.SparseAdam([{"params": [network.words.weight], "peak": WORD_RATE}]),
        )

    def fit(self, chats: list[Workspace], meetings: list[Workspace], epochs: int) -> None:
        for epoch in range(epochs):
            started, losses, seen = time.monotonic(), self._epoch(chats, meetings), []
            self.network.train()
            for number, loss in enumerate(losses, 1):
                value = loss()
                value.backward()
                seen.append(value.item())
                if number % BATCHES_PER_STEP == 0:
                    self._step(progress=(epoch + number / len(losses)) / epochs)
            print(
                f"epoch {epoch + 1}: loss {np.mean(seen):.3f} in {time.monotonic() - started:.0f} s",
                flush=True,
            )

    def _step(self, progress: float) -> None:
        torch.nn.utils.clip_grad_norm_(self.dense, 2.0, foreach=True)
        # English words stay where pretraining put them, beside the many that the chat never uses.
        words = self.network.words.weight
        gradient = words.grad.coalesce()
        is_new = gradient.indices()[0] >= self.first_new_word
        words.grad = torch.sparse_coo_tensor(
            gradient.indices()[:, is_new], gradient.values()[is_new], words.shape
        )
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(progress / 0.05, (1.01 - progress) / 0.7, 1)
            optimiser.step()
            optimiser.zero_grad()

    def _epoch(self, chats: list[Workspace], meetings: list[Workspace]) -> list[Loss]:
        random, losses = self.random, list[Loss]()
        read = partial(window_examples, tokenize=self.tokenize, random=random)
        windows = [example for chat in chats for example in read(varied(chat, random))]
        windows += [
            e for chat in chats for e in read(spoken(chat, random)) if random.random() < SPOKEN_CHAT_SHARE
        ]
        speech = [
            e
            for m in meetings
            for e in read(m)
            if random.random() < (0.7 if e.states_something else QUIET_SPEECH_SHARE)
        ]
        pairs: list[Example] = []
        for claims in (Claims(chat, self.tokenize, random) for chat in chats):
            pairs += claims.pair_examples(self._vectors(claims))
            if len(subjects := claims.subject_pairs()) > 1:
                losses.append(partial(subject_loss, self.network, subjects))
        for examples in (windows, speech, pairs):
            losses += [partial(batch_loss, self.network, batch) for batch in self._batches(examples)]
        random.shuffle(losses)
        return losses

    @torch.no_grad()
    def _vectors(self, claims: Claims) -> dict[str, np.ndarray]:
        self.network.eval()
        vectors = run(self.network, [[claims.tokens([fact.statement])] for fact in claims.facts]).vectors
        return {fact.id: vector[0].numpy() for fact, vector in zip(claims.facts, vectors, strict=True)}

    def _batches(self, examples: Sequence[Example]) -> Iterator[list[Example]]:
        """Of like length, to waste little on padding."""
        batch: list[Example] = []
        for example in sorted(examples, key=lambda e: e.size * self.random.uniform(0.95, 1.05)):
            batch.append(example)
            if len(batch) * example.size >= BATCH_TOKENS:
                yield batch
                batch = []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--meetings", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    tokenizer, word_vectors, first_new_word = bilingual_vocabulary(BASE_MODEL)
    network = Network(AutoModel.from_pretrained(BASE_MODEL), word_vectors)
    chats, meetings = (
        [w for w in group if not is_held_back(w)]
        for group in (read_corpus(), read_meetings(arguments.meetings))
    )
    tokenize = cache(lambda text: tokenizer.encode(text).ids)
    Trainer(network, tokenize, first_new_word).fit(chats, meetings, arguments.epochs)
    arguments.out.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(arguments.out / "tokenizer.json"), pretty=False)
    export(network, arguments.out / "network.onnx.gz")


if __name__ == "__main__":
    main()
