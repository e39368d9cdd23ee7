"""The loss of one batch, for each task."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from memory.consolidation.local.passages import END_TOKEN, Act, Flag, Tokens, network_inputs
from training.examples import Example
from training.labels import UNKNOWN
from training.network import Network, Outputs

MASK_TOKEN = 4
MASKED_SHARE = 0.07


def run(network: Network, passages: Sequence[Sequence[Tokens]]) -> Outputs:
    inputs = {name: torch.from_numpy(array) for name, array in network_inputs(passages).items()}
    if network.training:
        ids = inputs["ids"]
        ids[(torch.rand(ids.shape) < MASKED_SHARE) & (ids > END_TOKEN)] = MASK_TOKEN
    with torch.autocast("cpu"):
        return network(**inputs)  # type: ignore[no-any-return]


def batch_loss(network: Network, batch: Sequence[Example]) -> Tensor:
    outputs = run(network, [example.lines for example in batch])
    if batch[0].bearing is None:
        return _window_loss(outputs, batch)
    bearings = torch.tensor([example.bearing for example in batch])
    return functional.cross_entropy(outputs.bearings[:, 0, 1], bearings, label_smoothing=0.02)


def subject_loss(network: Network, pairs: Sequence[tuple[Tokens, Tokens]]) -> Tensor:
    """Each text should be nearer its partner than any other text of the same team."""
    left, right = (run(network, [[text] for text in side]).vectors[:, 0] for side in zip(*pairs, strict=True))
    vectors = torch.cat([left, right])
    scores = 16 * vectors @ vectors.T - 1e4 * torch.eye(len(vectors))
    return 0.5 * functional.cross_entropy(scores, torch.arange(len(vectors)).roll(len(pairs)))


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
