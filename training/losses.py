"""The loss of one batch, for each task."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from memory.consolidation.local.passages import Act, Flag, Note, Tokens, network_inputs
from training.examples import Example
from training.labels import UNKNOWN
from training.network import MASK_TOKEN, Network, Outputs

MASKED_SHARE = 0.07


def padded_size(size: int) -> int:
    """Kernels are compiled for each shape, so few shapes train faster than tight ones."""
    return size + -size % (8 if size < 128 else 16)


def run(network: Network, passages: Sequence[Sequence[Tokens]]) -> Outputs:
    inputs = {name: torch.from_numpy(array) for name, array in network_inputs(passages).items()}
    _, length, height = inputs["members"].shape
    tokens, lines = padded_size(length) - length, padded_size(height) - height if height > 2 else 0
    extra = {"members": (0, lines, 0, tokens), "tags": (0, 0, 0, lines), "speakers": (0, lines)}
    inputs = {name: functional.pad(each, extra.get(name, (0, tokens))) for name, each in inputs.items()}
    if network.training:
        ids = inputs["ids"]
        ids[(torch.rand(ids.shape) < MASKED_SHARE) & (ids > MASK_TOKEN)] = MASK_TOKEN
    with torch.autocast("cpu"):
        return network(**inputs)  # type: ignore[no-any-return]


def batch_loss(network: Network, batch: Sequence[Example]) -> Tensor:
    outputs = run(network, [example.lines for example in batch])
    if batch[0].answers is not None:
        answers = np.array([example.answers for example in batch], np.float32)
        return 2 * _yes_no_loss(outputs.answers[:, 0, 1], answers)
    if batch[0].bearing is None:
        return _window_loss(outputs, batch) + _minutes_loss(outputs, batch)
    bearings = torch.tensor([example.bearing for example in batch])
    return 1.5 * functional.cross_entropy(outputs.bearings[:, 0, 1], bearings, label_smoothing=0.02)


def subject_loss(network: Network, pairs: Sequence[tuple[Example, Example]]) -> Tensor:
    """Each text should be nearer its partner than any other text of the same team."""
    texts = [text for side in zip(*pairs, strict=True) for text in side]
    order = np.argsort([text.size for text in texts])
    halves = [run(network, [texts[place].lines for place in half]) for half in np.array_split(order, 2)]
    vectors = torch.cat([half.vectors[:, 0] for half in halves])[order.argsort()]
    scores = 16 * vectors @ vectors.T - 1e4 * torch.eye(len(texts))
    partners = torch.arange(len(texts)).roll(len(pairs))
    changes = torch.cat([half.flags[:, 0, Flag.CHANGES_SOMETHING] for half in halves])
    answers = np.array([texts[place].changes_something for place in order], np.float32)
    return 0.6 * functional.cross_entropy(scores, partners) + 0.6 * _yes_no_loss(changes, answers)


def _window_loss(outputs: Outputs, batch: Sequence[Example]) -> Tensor:
    count, height = outputs.acts.shape[:2]
    acts, kinds = np.full((2, count, height), UNKNOWN)
    flags = np.full((count, height, len(Flag)), UNKNOWN, np.float32)
    links = np.full((count, height, height), UNKNOWN, np.float32)
    keeps = np.full(outputs.keeps.shape, UNKNOWN, np.float32)
    for row, example in enumerate(batch):
        labels, token_keeps = example.labels or [], []
        for number, (line, label) in enumerate(zip(example.lines, labels, strict=True)):
            acts[row, number], kinds[row, number], flags[row, number] = label.act, label.kind, label.flags
            by_clause = zip(line.clauses, label.keeps, strict=True)
            token_keeps += [UNKNOWN, *(keep for clause, keep in by_clause for _ in clause), UNKNOWN]
            for earlier, other in enumerate(labels[:number]):
                if label.facts or other.facts:
                    links[row, earlier, number] = bool(label.facts & other.facts)
        keeps[row, : len(token_keeps)] = token_keeps
    weights = torch.ones(len(Act))
    weights[Act.STATES] = 1.5
    return (
        1.5 * _choice_loss(outputs.acts, acts, weights)
        + 0.3 * _choice_loss(outputs.kinds, kinds)
        + 0.5 * _yes_no_loss(outputs.flags, flags)
        + 1.2 * _yes_no_loss(outputs.links, links)
        + 0.5 * _yes_no_loss(outputs.keeps, keeps)
    )


def _minutes_loss(outputs: Outputs, batch: Sequence[Example]) -> Tensor:
    notes = np.full(outputs.notes.shape, UNKNOWN, np.float32)
    titles = np.full(outputs.titles.shape, UNKNOWN, np.float32)
    for row, example in enumerate(batch):
        start = 1
        for number, (line, label) in enumerate(zip(example.lines, example.labels or [], strict=True)):
            notes[row, number], titles[row, start : start + len(label.titles)] = label.notes, label.titles
            start += len(line.ids)
    return len(Note) * _yes_no_loss(outputs.notes, notes) + 8 * _yes_no_loss(outputs.titles, titles)


def _choice_loss(logits: Tensor, answers: np.ndarray, weights: Tensor | None = None) -> Tensor:
    targets = torch.from_numpy(answers).flatten()
    total = functional.cross_entropy(
        logits.flatten(0, 1), targets, weights, reduction="sum", label_smoothing=0.02
    )
    return total / max(int((answers != UNKNOWN).sum()), 8)


def _yes_no_loss(logits: Tensor, answers: np.ndarray) -> Tensor:
    known = torch.from_numpy(answers != UNKNOWN)
    total = functional.binary_cross_entropy_with_logits(
        logits[known], torch.from_numpy(answers)[known], reduction="sum"
    )
    return total / max(int(known.sum()), 16)
