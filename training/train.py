"""Train the local extractor's network. Needs the packages of training/requirements.txt.

python -m training.train OUT_FOLDER --meetings AMI_TRAINING_FOLDER --calls ZOOM_FOLDER
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from memory.consolidation.local.network import NETWORK_FILE
from memory.consolidation.local.passages import Tokenize
from training.augment import varied, with_planted_facts
from training.call_examples import call_examples, point_pairs
from training.calls import read_recordings
from training.claims import Claims
from training.examples import Example, lone_examples, window_examples
from training.export import export
from training.losses import batch_loss, padded_size, run, subject_loss
from training.meetings import read_meetings
from training.network import Network
from training.prune import prune
from training.questions import question_examples
from training.rounds import Dealer, Round
from training.speech import roughened, spoken
from training.vocabulary import bilingual_vocabulary

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WORKERS = 2
BATCH_TOKENS = 900
BATCHES_PER_STEP = 3
ENCODER_RATE, HEAD_RATE, BIAS_RATE, WORD_RATE = 1.5e-4, 1e-3, 1e-2, 1e-3
SPEECH_SHARES = {True: 0.8, False: 0.6}  # of spoken passages in each round, by whether they settle anything
SPOKEN_CHAT_SHARE = 0.05
MAX_SUBJECTS = 24
VECTORS_PER_BATCH = 32

Loss = Callable[[], torch.Tensor]


class Trainer:
    def __init__(self, network: Network, tokenize: Tokenize, first_new_word: int) -> None:
        self.network, self.tokenize, self.first_new_word = network, tokenize, first_new_word
        self.random = Random()
        groups: dict[float, list[torch.Tensor]] = {ENCODER_RATE: [], HEAD_RATE: [], BIAS_RATE: []}
        for name, parameter in network.named_parameters():
            if name.endswith(("placing_bias", "question_bias")):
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

    def fit(self, rounds: Iterator[Round], minutes: float) -> None:
        started = time.monotonic()
        for material in rounds:
            losses, seen = self._losses(material), defaultdict(list)
            self.network.train()
            for number, (task, loss) in enumerate(losses, 1):
                value = loss()
                value.backward()
                seen[task].append(value.item())
                progress = (time.monotonic() - started) / (60 * minutes)
                if progress >= 1:
                    return
                if number % BATCHES_PER_STEP == 0:
                    self._step(progress)
            means = (f"{task} {np.mean(seen[task]):.3f} ({len(seen[task])})" for task in sorted(seen))
            print(f"{progress:.0%}:", *means, flush=True)

    def rehearse(self, material: Round) -> None:
        for _, loss in self._losses(material):
            loss()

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

    def _losses(self, material: Round) -> list[tuple[str, Loss]]:
        losses = list[tuple[str, Loss]]()
        calls = [roughened(call, self.random) for call in material.calls]
        tasks = {
            "chat": self._written(material),
            "speech": self._speech(material),
            "calls": [e for call in calls for e in call_examples(call, self.tokenize, self.random)],
            "pairs": [e for call in calls for e in point_pairs(call, self.tokenize, self.random)],
            "questions": [],
        }
        for workspace in material.chats + material.subjects:
            claims = Claims(workspace, self.tokenize, self.random)
            vectors = self._vectors(claims)
            tasks["pairs"] += claims.pair_examples(vectors)
            tasks["questions"] += question_examples(claims, vectors)
            subjects = claims.subject_pairs()
            if subjects := self.random.sample(subjects, min(len(subjects) // 4 * 4, MAX_SUBJECTS)):
                losses.append(("subjects", partial(subject_loss, self.network, subjects)))
        for task, examples in tasks.items():
            losses += [(task, partial(batch_loss, self.network, batch)) for batch in self._batches(examples)]
        self.random.shuffle(losses)
        return losses

    def _written(self, material: Round) -> list[Example]:
        random, examples = self.random, list[Example]()
        talks = material.communities
        small_talk = [m.text for talk in talks for m in talk.messages if m.id not in talk.cited()]
        for workspace in material.chats + [with_planted_facts(t, material.chats, random) for t in talks]:
            variant = varied(workspace, small_talk, random)
            examples += window_examples(variant, self.tokenize, random)
            examples += lone_examples(variant, self.tokenize, random)
        return examples

    def _speech(self, material: Round) -> list[Example]:
        random = self.random
        aloud = [spoken(chat, random) for chat in material.chats if random.random() < SPOKEN_CHAT_SHARE]
        examples = (
            e for each in material.meetings + aloud for e in window_examples(each, self.tokenize, random)
        )
        return [e for e in examples if random.random() < SPEECH_SHARES[e.states_something]]

    @torch.no_grad()
    def _vectors(self, claims: Claims) -> dict[str, np.ndarray]:
        """By fact id and question text. They find the near misses that are hardest to tell apart."""
        self.network.eval()
        texts = {fact.id: fact.statement for fact in claims.facts}
        texts |= {question.text: question.text for question in claims.workspace.questions}
        keys, vectors = sorted(texts, key=lambda key: len(texts[key])), {}
        for start in range(0, len(keys), VECTORS_PER_BATCH):
            batch = keys[start : start + VECTORS_PER_BATCH]
            outputs = run(self.network, [[claims.tokens([texts[key]])] for key in batch])
            vectors |= dict(zip(batch, outputs.vectors[:, 0].numpy(), strict=True))
        return vectors

    def _batches(self, examples: Sequence[Example]) -> Iterator[list[Example]]:
        """Of like length, to waste little on padding."""
        batch: list[Example] = []
        for example in sorted(examples, key=lambda e: (padded_size(e.size), self.random.random())):
            batch.append(example)
            if len(batch) * padded_size(example.size) >= BATCH_TOKENS:
                yield batch
                batch = []
        if batch:
            yield batch


def train(
    network: Network,
    tokenize: Tokenize,
    first_new_word: int,
    meetings_folder: Path,
    calls_folder: Path,
    minutes: float,
    width: int,
) -> None:
    """One process for each core, all updating the same weights: faster on a CPU than threads are."""
    meetings, recordings = read_meetings(meetings_folder), read_recordings(calls_folder)
    if network.layers[0].up.out_features > width:
        sample = next(Dealer(meetings, recordings, 0, 1).rounds())
        prune(network, width, partial(Trainer(network, tokenize, first_new_word).rehearse, sample))
    network.share_memory()

    def work(share: int) -> None:
        torch.manual_seed(share)
        Trainer(network, tokenize, first_new_word).fit(
            Dealer(meetings, recordings, share, WORKERS).rounds(), minutes
        )

    torch.multiprocessing.start_processes(work, nprocs=WORKERS, start_method="fork")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--meetings", type=Path, required=True)
    parser.add_argument("--calls", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=50)
    parser.add_argument(
        "--width", type=int, default=1536, help="of the feed-forward layers, to prune them to"
    )
    parser.add_argument("--start-from", type=Path, nargs="+", help="checkpoints, whose weights are averaged")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    tokenizer, word_vectors, first_new_word = bilingual_vocabulary(BASE_MODEL)
    network = Network(AutoModel.from_pretrained(BASE_MODEL), word_vectors)
    if arguments.start_from:
        states = [load_file(path) for path in arguments.start_from]
        network.resize(len(states[0]["layers.0.up.bias"]))
        network.load_state_dict({name: torch.stack([s[name] for s in states]).mean(0) for name in states[0]})
    tokenize = cache(lambda text: tokenizer.encode(text).ids)
    if arguments.minutes:
        train(
            network,
            tokenize,
            first_new_word,
            arguments.meetings,
            arguments.calls,
            arguments.minutes,
            arguments.width,
        )
    arguments.out.mkdir(parents=True, exist_ok=True)
    save_file(network.state_dict(), arguments.out / "checkpoint.safetensors")
    tokenizer.save(str(arguments.out / "tokenizer.json"), pretty=False)
    export(network, arguments.out / NETWORK_FILE)


if __name__ == "__main__":
    main()
