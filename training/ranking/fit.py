"""Fit a network on examples, and report it on others. Each file of examples has a share of the loss.

python -m training.ranking.fit STAGE --on FILE=SHARE... [--report FILE...] [--cross-validate]
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.index.bm25 import best
from memory.odds import softmax
from memory.recall.matching import Matrix
from memory.recall.network import WEIGHTS
from memory.recall.rank import spread_over_speech
from training.ranking.cases import FOLDS

LONGEST = 4
Parameters = dict[str, Matrix]


@dataclass(frozen=True, slots=True)
class Asked:
    inputs: Matrix
    labels: Matrix
    wanted: int  # how much evidence there is; 0 where the right answer is none
    is_updated: bool
    is_altered: bool  # made from another question, for fitting only
    fold: int
    is_spoken: bool


@dataclass(frozen=True, slots=True)
class Recipe:
    may_abstain: bool  # "none of these" competes, with a score of 0
    steps: int
    batch: int
    decay: float
    hidden: int = 24
    members: int = 4  # fitted apart and averaged, which is still one network
    rate: float = 0.006


RECIPES = {
    "messages": Recipe(False, 500, 24, 1),
    "options": Recipe(True, 1200, 96, 0.5, hidden=32),
    "answers": Recipe(True, 700, 96, 1.5, hidden=16),
}


def load(path: Path) -> tuple[list[str], list[Asked]]:
    with np.load(path) as stored:
        cuts = np.cumsum(stored["sizes"])[:-1]
        columns = (np.split(stored["inputs"], cuts), np.split(stored["labels"], cuts))
        rest = (
            stored[name].tolist() for name in ("wanted", "is_updated", "is_altered", "folds", "is_spoken")
        )
        return stored["names"].tolist(), [Asked(*row) for row in zip(*columns, *rest, strict=True)]


def score(parameters: Parameters, inputs: Matrix) -> Matrix:
    hidden = np.maximum(inputs @ parameters["inner"] + parameters["bias"], 0)
    return hidden @ parameters["outer"] + inputs @ parameters["direct"] + parameters["offset"]


def fit(sets: Sequence[tuple[list[Asked], float]], recipe: Recipe) -> Parameters:
    usable = [([a for a in asked if recipe.may_abstain or a.labels.any()], share) for asked, share in sets]
    questions = [one for asked, _ in usable for one in asked]
    chances = np.concatenate([np.full(len(asked), share / max(len(asked), 1)) for asked, share in usable])
    chances /= chances.sum()
    drawn = np.random.default_rng(0).choice(len(questions), 500, p=chances)
    sample = np.concatenate([questions[place].inputs for place in drawn]).astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.05
    members = [_fit_one(questions, chances, (mean, spread), recipe, seed) for seed in range(recipe.members)]
    inner = np.hstack([member["inner"] for member in members]) / spread[:, None]
    direct = np.mean([member["direct"] for member in members], axis=0) / spread
    return {
        "inner": inner,
        "bias": np.concatenate([member["bias"] for member in members]) - mean @ inner,
        "outer": np.concatenate([member["outer"] for member in members]) / len(members),
        "direct": direct,
        "offset": np.mean([member["offset"] for member in members], axis=0) - mean @ direct,
    }


def _fit_one(
    questions: list[Asked], chances: Matrix, scaling: tuple[Matrix, Matrix], recipe: Recipe, seed: int
) -> Parameters:
    """AdamW, with a rate that falls to nothing."""
    random, width = np.random.default_rng(seed), len(scaling[0])
    parameters = {
        "inner": random.normal(0, 0.5 / width**0.5, (width, recipe.hidden)),
        "bias": np.zeros(recipe.hidden),
        "outer": random.normal(0, 0.1, recipe.hidden),
        "direct": np.zeros(width),
        "offset": np.full(1, -3.0),
    }
    parameters = {name: value.astype(np.float32) for name, value in parameters.items()}
    moments = {name: np.zeros((2, *value.shape), np.float32) for name, value in parameters.items()}
    for step, drawn in enumerate(random.choice(len(questions), (recipe.steps, recipe.batch), p=chances), 1):
        batch = [questions[place] for place in drawn]
        inputs = (np.concatenate([asked.inputs for asked in batch], dtype=np.float32) - scaling[0]) / scaling[
            1
        ]
        rate = recipe.rate * (1 - step / recipe.steps)
        for name, gradient in _gradients(parameters, inputs, batch, recipe).items():
            first, second = moments[name]
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            change = first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.99**step)) + 1e-6)
            parameters[name] -= rate * (
                change + recipe.decay * (name in ("inner", "outer")) * parameters[name]
            )
    return parameters


def _gradients(parameters: Parameters, inputs: Matrix, batch: list[Asked], recipe: Recipe) -> Parameters:
    """Of a softmax over each question's candidates. Any right answer will do, but all evidence is wanted."""
    sizes = [len(asked.labels) for asked in batch]
    labels = np.concatenate([asked.labels for asked in batch])

    def by_question(values: Matrix) -> Matrix:
        return np.repeat(np.add.reduceat(values, np.cumsum(sizes) - sizes), sizes)

    hidden = np.maximum(inputs @ parameters["inner"] + parameters["bias"], 0)
    raised = np.exp(
        (hidden @ parameters["outer"] + inputs @ parameters["direct"] + parameters["offset"]).clip(-40, 40)
    )
    targets = labels * raised if recipe.may_abstain else labels
    errors = raised / (by_question(raised) + recipe.may_abstain) - targets / (by_question(targets) + 1e-30)
    errors *= np.repeat([_weight(asked) for asked in batch], sizes)
    errors = errors.astype(np.float32) / len(batch)
    back = errors[:, None] * parameters["outer"] * (hidden > 0)
    return {
        "inner": inputs.T @ back,
        "bias": back.sum(axis=0),
        "outer": errors @ hidden,
        "direct": errors @ inputs,
        "offset": errors.sum(keepdims=True),
    }


def _weight(asked: Asked) -> float:
    if asked.wanted and not asked.labels.any():
        return 0.3  # there is an answer that no candidate has, so abstaining is only the lesser evil
    return float(np.clip(asked.wanted / 10, 1, LONGEST))  # a message of a long span counts as any other


def describe(scored: Sequence[tuple[Asked, Matrix]], recipe: Recipe) -> str:
    scored = [(asked, scores) for asked, scores in scored if not asked.is_altered]
    if not recipe.may_abstain:
        scored = [(a, spread_over_speech(softmax(s), np.full_like(s, a.is_spoken))) for a, s in scored]
        recall = [(a.labels[best(scores, 10)] == 1).sum() / min(a.wanted, 10) for a, scores in scored]
        first = [asked.labels[scores.argmax()] == 1 for asked, scores in scored]
        means = np.mean([recall, np.array(recall) > 0, first], axis=1)
        return "recall@10 {:.3f} hit@10 {:.3f} hit@1 {:.3f}".format(*means)
    is_right = np.array([asked.labels[scores.argmax()] == 1 for asked, scores in scored])
    is_there = np.array([asked.labels.max() == 1 for asked, _ in scored])
    found = np.array([1 - 1 / (1 + np.exp(scores).sum()) for _, scores in scored])
    wanted, updated = np.array([(asked.wanted > 0, asked.is_updated) for asked, _ in scored]).T

    def at(least: float) -> str:
        answered: NDArray[np.bool_] = is_right & (found >= least)
        figures = (answered[wanted].mean(), answered[updated].mean(), (found < least)[~wanted].mean())
        return f"at {least}: " + "/".join(f"{figure:.3f}" for figure in figures)

    offered = f"offered {is_there[wanted].mean():.3f}; answers/updated/abstains "
    return offered + ", ".join(map(at, (0, 0.4, 0.5, 0.6, 0.7)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=RECIPES)
    parser.add_argument("--on", nargs="+", required=True, type=lambda text: text.split("="))
    parser.add_argument("--report", nargs="*", default=[], type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="by team or meeting series")
    arguments = parser.parse_args()
    recipe = RECIPES[arguments.stage]
    loaded = [load(Path(path)) for path, _ in arguments.on]
    sets = [(asked, float(share)) for (_, asked), (_, share) in zip(loaded, arguments.on, strict=True)]
    if arguments.cross_validate:
        others = [
            [([a for a in asked if a.fold != fold], share) for asked, share in sets] for fold in range(FOLDS)
        ]
        fitted = [fit(rest, recipe) for rest in others]
        for (path, _), (asked, _) in zip(arguments.on, sets, strict=True):
            scored = [(one, score(fitted[one.fold], one.inputs)) for one in asked]
            print(f"{Path(path).stem}, cross-validated: {describe(scored, recipe)}")
    parameters = fit(sets, recipe)
    for path in arguments.report:
        print(f"{path.stem}: {describe([(a, score(parameters, a.inputs)) for a in load(path)[1]], recipe)}")
    WEIGHTS.mkdir(exist_ok=True)
    np.savez_compressed(WEIGHTS / f"{arguments.stage}.npz", names=loaded[0][0], **parameters)


if __name__ == "__main__":
    main()
