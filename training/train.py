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
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from memory.consolidation.local.passages import Tokenize
from training.augment import spoken, varied
from training.corpus import Workspace, read_corpus
from training.examples import Claims, Example, lone_examples, window_examples
from training.export import export
from training.losses import batch_loss, padded_size, run, subject_loss
from training.meetings import read_meetings
from training.network import Network
from training.split import is_held_back
from training.vocabulary import bilingual_vocabulary

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TALK_FOLDER = Path(__file__).parent / "talk"
WORKERS = 2
BATCH_TOKENS = 900
BATCHES_PER_STEP = 3
ENCODER_RATE, HEAD_RATE, BIAS_RATE, WORD_RATE = 1.5e-4, 1e-3, 1e-2, 1e-3
SPEECH_SHARES = {True: 0.7, False: 0.18}  # of meeting passages in each epoch, by whether they settle anything
SPOKEN_CHAT_SHARE = 0.1
REFRESHED_VECTORS_SHARE = 0.25

Loss = Callable[[], torch.Tensor]


class Trainer:
    def __init__(self, network: Network, tokenize: Tokenize, first_new_word: int) -> None:
        self.network, self.tokenize, self.first_new_word = network, tokenize, first_new_word
        self.random = Random()
        self.vectors: dict[str, dict[str, np.ndarray]] = {}  # by workspace and fact
        groups: dict[float, list[torch.Tensor]] = {ENCODER_RATE: [], HEAD_RATE: [], BIAS_RATE: []}
        for name, parameter in network.named_parameters():
            if name.endswith("placing_bias"):
                groups[BIAS_RATE].append(parameter)
            elif not name.startswith(("words", "places")):
                groups[HEAD_RATE if name.startswith(("heads", "tags", "echo")) else ENCODER_RATE].append(
                    parameter
                )
        self.dense = [parameter for group in groups.values() for parameter in group]
        self.optimisers = (
            torch.optim.AdamW(
                [{"params": group, "peak": rate} for rate, group in groups.items()], fused=True
            ),
            torch.optim.SparseAdam([{"params": [network.words.weight], "peak": WORD_RATE}]),
        )

    def fit(self, chats: list[Workspace], meetings: list[Workspace], minutes: float) -> None:
        started = time.monotonic()
        while True:
            losses, seen = self._epoch(chats, meetings), []
            self.network.train()
            for number, loss in enumerate(losses, 1):
                value = loss()
                value.backward()
                seen.append(value.item())
                progress = (time.monotonic() - started) / (60 * minutes)
                if progress >= 1:
                    return
                if number % BATCHES_PER_STEP == 0:
                    self._step(progress)
            print(f"{progress:.0%}: loss {np.mean(seen):.3f} over {len(seen)} batches", flush=True)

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
        losses, pairs = list[Loss](), list[Example]()
        for claims in (Claims(chat, self.tokenize, self.random) for chat in chats):
            name = claims.workspace.name
            if name not in self.vectors or self.random.random() < REFRESHED_VECTORS_SHARE:
                self.vectors[name] = self._vectors(claims)
            pairs += claims.pair_examples(self.vectors[name])
            subjects = claims.subject_pairs()
            if subjects := self.random.sample(subjects, len(subjects) // 4 * 4):
                losses.append(partial(subject_loss, self.network, subjects))
        for examples in (self._written(chats), self._speech(meetings), pairs):
            losses += [partial(batch_loss, self.network, batch) for batch in self._batches(examples)]
        self.random.shuffle(losses)
        return losses

    def _written(self, chats: list[Workspace]) -> list[Example]:
        random, examples, talk = self.random, list[Example](), read_corpus(TALK_FOLDER)
        small_talk = [
            m.text for w in talk if not w.is_meeting for m in w.messages if not _is_evidence(w, m.id)
        ]
        for workspace in chats + talk:
            variant = varied(workspace, small_talk, random)
            examples += window_examples(variant, self.tokenize, random)
            examples += lone_examples(variant, self.tokenize, random)
            if random.random() < SPOKEN_CHAT_SHARE:
                examples += window_examples(spoken(workspace, random), self.tokenize, random)
        return examples

    def _speech(self, meetings: list[Workspace]) -> list[Example]:
        examples = (e for meeting in meetings for e in window_examples(meeting, self.tokenize, self.random))
        return [e for e in examples if self.random.random() < SPEECH_SHARES[e.states_something]]

    @torch.no_grad()
    def _vectors(self, claims: Claims) -> dict[str, np.ndarray]:
        self.network.eval()
        statements = [[claims.tokens([fact.statement])] for fact in claims.facts]
        vectors = run(self.network, statements).vectors[:, 0].numpy()
        return dict(zip(claims.workspace.facts, vectors, strict=True))

    def _batches(self, examples: Sequence[Example]) -> Iterator[list[Example]]:
        """Of like length, to waste little on padding."""
        batch: list[Example] = []
        for example in sorted(examples, key=lambda e: (padded_size(e.size), self.random.random())):
            batch.append(example)
            if len(batch) * padded_size(example.size) >= BATCH_TOKENS:
                yield batch
                batch = []


def _is_evidence(workspace: Workspace, message_id: int) -> bool:
    return any(message_id in fact.states + fact.supports for fact in workspace.facts.values())


def train(
    network: Network, tokenize: Tokenize, first_new_word: int, meetings_folder: Path, minutes: float
) -> None:
    """One process for each core, all updating the same weights: faster on a CPU than threads are."""
    chats = [chat for chat in read_corpus() if not is_held_back(chat)]
    meetings = [meeting for meeting in read_meetings(meetings_folder) if not is_held_back(meeting)]
    network.share_memory()

    def work(share: int) -> None:
        torch.manual_seed(share)
        Trainer(network, tokenize, first_new_word).fit(
            chats[share::WORKERS], meetings[share::WORKERS], minutes
        )

    torch.multiprocessing.start_processes(work, nprocs=WORKERS, start_method="fork")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--meetings", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=50)
    parser.add_argument("--start-from", type=Path, nargs="+", help="checkpoints, whose weights are averaged")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    tokenizer, word_vectors, first_new_word = bilingual_vocabulary(BASE_MODEL)
    network = Network(AutoModel.from_pretrained(BASE_MODEL), word_vectors)
    if arguments.start_from:
        states = [load_file(path) for path in arguments.start_from]
        network.load_state_dict({name: torch.stack([s[name] for s in states]).mean(0) for name in states[0]})
    tokenize = cache(lambda text: tokenizer.encode(text).ids)
    if arguments.minutes:
        train(network, tokenize, first_new_word, arguments.meetings, arguments.minutes)
    arguments.out.mkdir(parents=True, exist_ok=True)
    save_file(network.state_dict(), arguments.out / "checkpoint.safetensors")
    tokenizer.save(str(arguments.out / "tokenizer.json"), pretty=False)
    export(network, arguments.out / "network.onnx.gz")


if __name__ == "__main__":
    main()
