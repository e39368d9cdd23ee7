"""Draw the words of questions towards the words of their answers, starting from the pretrained vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch.nn import functional

from memory.index.terms import stems_of
from memory.recall.matching import Matrix
from memory.recall.phrasing import without_frame
from training.corpus import Workspace

EPOCHS = 2
QUESTIONS_PER_STEP = 64
RATE = 0.003
PULL_BACK = 0.02  # towards the pretrained vector, which is all that unseen words have
SHARPNESS = 12
MAX_WORDS = 64


@dataclass(frozen=True, slots=True)
class Quiz:
    """One team. Words are places among the vectors, padded with 0."""

    questions: torch.Tensor
    facts: torch.Tensor
    is_answer: torch.Tensor  # question, fact


def quizzes_of(teams: Sequence[Workspace], stems: list[str]) -> Iterator[Quiz]:
    place_of = {stem: place for place, stem in enumerate(stems)}

    def places(texts: list[str]) -> torch.Tensor:
        rows = [[place_of[s] for s in dict.fromkeys(stems_of(text)) if s in place_of] for text in texts]
        width = min(max(map(len, rows)), MAX_WORDS)
        return torch.tensor([(row + [0] * width)[:width] for row in rows])

    for team in teams:
        facts, asked = list(team.facts.values()), [q for q in team.questions if q.fact]
        if asked:
            said = [" ".join(team.messages[id_].text for id_ in f.states + f.supports) for f in facts]
            origins = [team.origin(fact).id for fact in facts]
            wanted = [team.origin(team.facts[question.fact or ""]).id for question in asked]
            is_answer = torch.tensor([[origin == one for origin in origins] for one in wanted])
            yield Quiz(places([without_frame(question.text) for question in asked]), places(said), is_answer)


def covers(
    vectors: torch.Tensor, salience: torch.Tensor, asked: torch.Tensor, facts: torch.Tensor
) -> torch.Tensor:
    """As recall matches: each word of a question takes the nearest word of a fact."""
    (own, own_places), (said, said_places) = (each.unique(return_inverse=True) for each in (asked, facts))
    own_vectors, said_vectors = (
        functional.normalize(functional.embedding(words, vectors, padding_idx=0), dim=-1)
        for words in (own, said)
    )
    nearest = (own_vectors @ said_vectors.T).T[said_places].amax(1).T.clamp(min=0)
    # A word that many facts have tells little.
    rarity = torch.log(1 + len(facts) / ((nearest > 0.99).sum(1) + 1))
    weights = (salience[own] * rarity * (own > 0))[own_places]
    return (weights[..., None] * nearest[own_places] ** 1.5).sum(1) / weights.sum(1, keepdim=True).clamp(
        min=1e-3
    )


def drawn_together(vectors: Matrix, salience: Matrix, may_move: Matrix, quizzes: Sequence[Quiz]) -> Matrix:
    start, weights = torch.tensor(vectors, dtype=torch.float32), torch.tensor(salience, dtype=torch.float32)
    shift = torch.zeros_like(start, requires_grad=True)
    optimiser, random = (
        torch.optim.AdamW([shift], RATE, eps=1e-4, weight_decay=PULL_BACK, fused=True),
        Random(0),
    )
    steps = [(q, rows) for q in quizzes for rows in torch.arange(len(q.questions)).split(QUESTIONS_PER_STEP)]
    for _ in range(EPOCHS):
        for quiz, rows in random.sample(steps, len(steps)):
            scores = (SHARPNESS * covers(start + shift, weights, quiz.questions[rows], quiz.facts)).softmax(1)
            loss = -torch.log((scores * quiz.is_answer[rows]).sum(1)).sum() / QUESTIONS_PER_STEP
            optimiser.zero_grad()
            loss.backward()
            shift.grad *= torch.tensor(may_move)[:, None]
            optimiser.step()
    return np.asarray(functional.normalize(start + shift.detach(), dim=-1).numpy())
