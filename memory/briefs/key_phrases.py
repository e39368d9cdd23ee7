"""Finds the phrases that set each of several talks apart from the others."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from memory.briefs.phrases import Phrase, phrases_of, subjects_of

PHRASES_IN_LABEL = 3

Stems = tuple[str, ...]


class KeyPhrases:
    """Of one talk. A phrase weighs most if this talk repeats it and the others leave it alone."""

    def __init__(self, phrases: Sequence[Phrase], spread: Counter[Stems], talks: int) -> None:
        self._spellings: dict[Stems, Counter[str]] = defaultdict(Counter)
        for one in phrases:
            self._spellings[one.stems][one.text] += 1
        capitalised = Counter(one.stems for one in phrases if not one.text.islower())
        self._weights = {}
        for stems, spellings in self._spellings.items():
            count = spellings.total()
            is_name, is_compound = 2 * capitalised[stems] > count, len(stems) > 1 and count > 1
            shape = 1 + 1.2 * is_compound + 0.5 * is_name + stems[-1].isdigit()
            self._weights[stems] = (count - 0.8) ** 0.7 * math.log(1 + talks / spread[stems]) * shape

    def weight_of(self, text: str) -> float:
        return sum(self._weights.get(stems, 0) for stems in {one.stems for one in phrases_of(text)})

    def best(self) -> tuple[str, ...]:
        weights, spellings = self._weights, self._spellings
        chosen: list[Stems] = []
        used: set[str] = set()
        ranked = sorted(weights, key=lambda stems: (-weights[stems], -len(stems)))[: 10 * PHRASES_IN_LABEL]
        for stems in ranked:
            # A word that mostly comes in one phrase goes by that phrase.
            usual = max(2, spellings[stems].total() / 2.5)
            fuller = [one for one in ranked if set(stems) < set(one) and spellings[one].total() >= usual]
            best = max(fuller, key=len, default=stems)
            if used.isdisjoint(best):
                chosen.append(best)
                used.update(best)
        return tuple(spellings[stems].most_common(1)[0][0] for stems in chosen[:PHRASES_IN_LABEL])


def key_phrases(talks: Iterable[Iterable[str]], speakers: Collection[str]) -> list[KeyPhrases]:
    """Speakers' names say nothing of the subject."""
    names = {stem for speaker in speakers for stem in subjects_of(speaker)}
    found = [
        [one for text in talk for one in phrases_of(text) if names.isdisjoint(one.stems)] for talk in talks
    ]
    spread = Counter(stems for phrases in found for stems in {one.stems for one in phrases})
    return [KeyPhrases(phrases, spread, len(found)) for phrases in found]
