"""Claims to compare, and texts that share a subject."""

import re
from collections.abc import Iterator
from random import Random

import numpy as np

from memory.consolidation.local.clauses import content_words
from memory.consolidation.local.lines import Tag
from memory.consolidation.local.passages import Bearing, Tokenize, Tokens, claim_tokens
from training.augment import restyled
from training.corpus import Fact, Workspace
from training.examples import Example
from training.labels import UNKNOWN


class Claims:
    """A workspace's facts, each in the many wordings that extraction might give it."""

    def __init__(self, workspace: Workspace, tokenize: Tokenize, random: Random) -> None:
        self.workspace, self.tokenize, self.random = workspace, tokenize, random
        self.facts = list(workspace.facts.values())

    def pair_examples(self, vectors: dict[str, np.ndarray]) -> Iterator[Example]:
        """`vectors`, by fact id, choose the unrelated facts that are hardest to tell apart."""
        for older, newer, bearing in self._pairs(vectors):
            lines = [self.tokens(older, Tag.OLDER_CLAIM), self.tokens(newer, Tag.NEWER_CLAIM)]
            yield Example(lines, bearing=bearing)

    def subject_pairs(self) -> list[tuple[Example, Example]]:
        """Two texts on one subject, for each of some subjects."""
        pairs = []
        for fact in self.facts:
            if any(other.replaces == fact.id for other in self.facts):
                continue
            others = [self._alone(self.quotes(old), old) for old in self.workspace.ancestors(fact)]
            others += [self._alone([self._text(message_id)]) for message_id in fact.repeats + fact.done]
            if self.random.random() < 0.3:
                others += [self._alone([q.text]) for q in self.workspace.questions if q.fact == fact.id]
            if others:
                pairs.append((self._alone(self.quotes(fact), fact), self.random.choice(others)))
        return pairs

    def _alone(self, quotes: list[str], fact: Fact | None = None) -> Example:
        return Example([self.tokens(quotes)], changes_something=bool(fact.replaces) if fact else UNKNOWN)

    def tokens(self, quotes: list[str], tag: Tag = Tag.CLAIM) -> Tokens:
        return claim_tokens([restyled(quote, self.random) for quote in quotes], tag, self.tokenize)

    def quotes(self, fact: Fact) -> list[str]:
        supports = [message_id for message_id in fact.supports[:3] if self.random.random() < 0.9]
        return [self._text(message_id) for message_id in fact.states[:1] + supports]

    def wording(self, fact: Fact) -> list[str]:
        return [fact.statement] if self.random.random() < 0.2 else self.quotes(fact)

    def _pairs(self, vectors: dict[str, np.ndarray]) -> Iterator[tuple[list[str], list[str], Bearing]]:
        random = self.random
        for fact in self.facts:
            later = [([self._text(i)], Bearing.REPEATS) for i in fact.repeats]
            later += [([self._text(i)], Bearing.FULFILS) for i in fact.done]
            for words, bearing in later:
                yield self.wording(fact), words, bearing
                yield self.wording(self._near_miss(fact, vectors)), words, Bearing.UNRELATED
            if fact.replaces and fact.repeats:
                yield self.wording(self.workspace.facts[fact.replaces]), later[0][0], Bearing.REPLACES
            for old in self.workspace.ancestors(fact):
                yield self.wording(old), self.wording(fact), Bearing.REPLACES
            if fact.replaces:
                yield self.wording(self._near_miss(fact, vectors)), self.wording(fact), Bearing.UNRELATED
            if fact.beside:
                matter = self.workspace.facts[fact.beside]
                old = random.choice([matter, *self.workspace.ancestors(matter)])
                yield self.wording(old), self.wording(fact), Bearing.UNRELATED
            elif random.random() < 0.3:
                old, new = sorted((fact, self._near_miss(fact, vectors)), key=lambda f: f.states[0])
                yield self.wording(old), self.wording(new), Bearing.UNRELATED
            if random.random() < 0.08:
                yield self._restatement(fact)
        for trap in (m.text for m in self.workspace.messages if m.trap and random.random() < 0.3):
            nearest = max(self.facts, key=lambda f: len(content_words(f.statement) & content_words(trap)))
            if content_words(nearest.statement) & content_words(trap):
                yield self.quotes(nearest), [trap], Bearing.UNRELATED

    def _restatement(self, fact: Fact) -> tuple[list[str], list[str], Bearing]:
        """The fact in other words or the same ones, with its figure changed half the time."""
        old, new = (self.random.choice((self.quotes(fact), [fact.statement])) for _ in range(2))
        figures = sorted(w for w in content_words(old[0]) & content_words(new[0]) if w.isdecimal())
        figures = [figure for figure in figures if fact.terms and figure in " ".join(fact.terms[-1])]
        if not figures or self.random.random() < 0.35:
            return old, new, Bearing.REPEATS
        figure = self.random.choice(figures)
        changed = self.random.choice((int(figure) + 1, int(figure) + 5, 2 * int(figure) + 10))
        return old, [re.sub(rf"(?<!\d){figure}(?!\d)", str(changed), text) for text in new], Bearing.REPLACES

    def _near_miss(self, fact: Fact, vectors: dict[str, np.ndarray]) -> Fact:
        others = [
            other for other in self.facts if self.workspace.origin(other) is not self.workspace.origin(fact)
        ]
        others.sort(key=lambda other: -float(vectors[other.id] @ vectors[fact.id]))
        return others[min(int(self.random.expovariate(0.6)), len(others) - 1)]

    def _text(self, message_id: int) -> str:
        return self.workspace.messages[message_id].text
