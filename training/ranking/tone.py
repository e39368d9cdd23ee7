"""Fit the three logistic regressions behind `memory.recall.cues.Tone` on the training chat.

python -m training.ranking.tone
"""

from collections import Counter
from itertools import filterfalse, pairwise

import numpy as np

from memory.recall.cues import phrases_of
from memory.recall.matching import Matrix
from memory.recall.network import WEIGHTS
from training.corpus import read_corpus
from training.split import is_held_back

# Rarer phrases are one team's habits.
MIN_TEAMS = 20
STEPS = 150
PENALTY = 0.7

Labelled = list[tuple[set[str], bool]]


def labelled_messages() -> tuple[list[Labelled], list[str]]:
    settles: Labelled = []
    confirms: Labelled = []
    changes: Labelled = []
    teams: Counter[str] = Counter()
    for team in filterfalse(is_held_back, read_corpus()):
        phrases = [phrases_of(message.text) for message in team.messages]
        teams.update(set().union(*phrases))
        facts = team.facts.values()
        stating = {id_ for fact in facts for id_ in fact.states + fact.repeats}
        supporting = {id_ for fact in facts for id_ in fact.supports} - stating
        settles += [(own, id_ in stating) for id_, own in enumerate(phrases) if id_ not in supporting]
        changes += [(phrases[fact.states[0]], bool(fact.replaces)) for fact in facts]
        for said, reply in pairwise(team.messages):
            if said.stretch == reply.stretch and (said.trap or said.id in stating):
                confirms.append((phrases[reply.id], said.id in stating))
    return [settles, confirms, changes], sorted(phrase for phrase, n in teams.items() if n >= MIN_TEAMS)


def fit(labelled: Labelled, vocabulary: list[str]) -> Matrix:
    """AdaGrad on the whole set. Every text has "^", which serves as the intercept."""
    column_of = {phrase: column for column, phrase in enumerate(vocabulary)}
    known = [[column_of[phrase] for phrase in phrases if phrase in column_of] for phrases, _ in labelled]
    counts, labels = np.array([len(one) for one in known]), np.array([label for _, label in labelled])
    rows, columns, scale = (
        np.repeat(np.arange(len(known)), counts),
        np.concatenate(known),
        (counts + 4) ** -0.5,
    )
    weights, squares = np.zeros((2, len(vocabulary)))
    for _ in range(STEPS):
        errors = (1 / (1 + np.exp(-np.bincount(rows, weights[columns]) * scale)) - labels) * scale
        gradient = np.bincount(columns, errors[rows], len(weights)) + PENALTY * weights
        squares += gradient**2
        weights -= gradient / np.sqrt(squares + 1e-9)
    return weights


def main() -> None:
    tasks, vocabulary = labelled_messages()
    weights = np.stack([fit(labelled, vocabulary) for labelled in tasks], axis=1).astype(np.float16)
    np.savez_compressed(WEIGHTS / "tone.npz", phrases=vocabulary, weights=weights)


if __name__ == "__main__":
    main()
