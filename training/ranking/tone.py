"""Fit the three logistic regressions behind `memory.recall.cues.Tone` on the training chat.

python -m training.ranking.tone
"""

from collections import Counter
from itertools import filterfalse, pairwise

from memory.phrase_weights import grams_of
from memory.recall.network import WEIGHTS
from training.corpus import read_corpus
from training.phrase_weights import Case, save_fitted
from training.split import is_held_back

# Rarer phrases are one team's habits.
MIN_TEAMS = 20
PENALTY = 0.7

Labelled = list[Case]


def labelled_messages() -> tuple[list[Labelled], list[str]]:
    settles: Labelled = []
    confirms: Labelled = []
    changes: Labelled = []
    teams: Counter[str] = Counter()
    for team in filterfalse(is_held_back, read_corpus()):
        phrases = [grams_of(message.text) for message in team.messages]
        teams.update(set().union(*phrases))
        facts = team.facts.values()
        stating = {id_ for fact in facts for id_ in fact.states + fact.repeats}
        supporting = {id_ for fact in facts for id_ in fact.supports} - stating
        settles += [Case(own, id_ in stating) for id_, own in enumerate(phrases) if id_ not in supporting]
        changes += [Case(phrases[fact.states[0]], bool(fact.replaces)) for fact in facts]
        for said, reply in pairwise(team.messages):
            if said.stretch == reply.stretch and (said.trap or said.id in stating):
                confirms.append(Case(phrases[reply.id], said.id in stating))
    return [settles, confirms, changes], sorted(phrase for phrase, n in teams.items() if n >= MIN_TEAMS)


def main() -> None:
    tasks, vocabulary = labelled_messages()
    save_fitted(WEIGHTS / "tone.npz", tasks, vocabulary, PENALTY)


if __name__ == "__main__":
    main()
