"""What the ranking knows of a message: its own match, its neighbours', and its place in the conversation."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from memory.index.bm25 import best
from memory.index.embedder import unit
from memory.index.entries import Trait
from memory.index.resident import ResidentIndex, Scores
from memory.index.terms import terms_of
from memory.odds import softmax
from memory.recall.matching import Matches, Matrix, Probe, Words, closeness, shares
from memory.recall.network import Features
from memory.recall.phrasing import Intent
from memory.recall.stretches import Stretches

Named = Iterator[tuple[str, ArrayLike]]

FEEDBACK_MESSAGES = 5
_SPANS = {"near": (-2, 2), "before": (-6, -1), "after": (1, 6), "topic": (-7, 7), "sitting": (-20, 20)}
_PASSAGES = {"short": (-3, 3), "long": (-10, 10), "past": (-10, 1)}
_TIME_WORDS = (
    "yesterday today tomorrow tonight ago last next week weekend month year recently monday tuesday "
    "wednesday thursday friday saturday sunday january february march april june july august september "
    "october november december 周 月 号 点"
)


def question_features(probe: Probe) -> Named:
    recoded = probe.recoded
    yield from ((f"asks_{intent.name.lower()}", recoded.intent is intent) for intent in Intent)
    yield "term_count", np.log1p(len(probe.terms))
    yield "chinese", probe.weights @ [not term.word.isascii() for term in probe.terms]
    yield "unseen_terms", probe.weights @ [not len(term.match.rows) for term in probe.terms]
    yield "names_speaker", max(recoded.speakers.values(), default=0)
    yield "names_period", recoded.period is not None


class MessageFeatures:
    def __init__(self, probe: Probe, index: ResidentIndex, stretches: Stretches) -> None:
        self._probe, self._index, self._stretches = probe, index, stretches
        self._rows = stretches.rows
        self._words = Words(index, self._rows)
        self.matches: Matches = probe.match(self._words)
        # Embedders differ in what they give unrelated texts.
        self.baseline = min(float(np.median(self.matches.subject)), 0.9) if len(self._rows) > 20 else 0.1
        self._meaning = (self.matches.subject - self.baseline) / (1 - self.baseline)
        self._sharp = self.matches.soft**2
        self._wording = probe.weights @ self._sharp
        self._speaker = probe.spoken_by(index.authors[self._rows])
        self._blend = self._meaning + self._wording

    def all(self) -> Features:
        groups = (
            self._own(),
            self._turns(),
            self._surroundings(),
            self._passages(),
            self._feedback(),
            self._circumstances(),
        )
        return dict(question_features(self._probe)) | {name: value for g in groups for name, value in g}

    def _own(self) -> Named:
        matches, probe = self.matches, self._probe
        yield from _with_gap("meaning", self._meaning)
        yield from _with_gap("wording", self._wording)
        yield "whole_gap", matches.whole - matches.whole.max()
        yield from _with_gap("exact", probe.rarities @ matches.exact)
        yield "loose_gap", _gap(probe.weights @ matches.soft)
        yield "best_word", (probe.weights[:, None] * self._sharp).max(axis=0, initial=0)
        # Where no message has the word itself, the nearest word counts in full.
        nearest = matches.soft / np.maximum(matches.soft.max(axis=1, keepdims=True), 0.3)
        yield "nearest_gap", _gap(probe.weights @ nearest**3)
        yield "rank", np.log1p(np.argsort(np.argsort(-self._blend, kind="stable")).clip(max=200))
        yield "gist", _share_of_best(matches.gist)
        yield "phrase", matches.phrase
        yield "focus", matches.focus
        yield "substance", np.log1p(matches.substance)
        yield "length", np.log1p(self._index.lengths[self._rows])
        yield "has_name", matches.names

    def _turns(self) -> Named:
        """A question's answer is in the reply, and a bare "yes" belongs to its proposal."""
        stretches, authors = self._stretches, self._index.authors[self._rows].astype(np.float32)
        asks, size = self._has(Trait.QUESTION), np.log1p(self.matches.substance)
        strength = np.maximum(self._blend, 0) / max(float(self._blend.max()), 0.1)
        for offset in (-2, -1, 1, 2):
            yield f"strength{offset:+}", stretches.shifted(strength, offset)
            together = np.maximum(self._sharp, stretches.shifted(self._sharp, offset))
            yield f"completes{offset:+}", self._probe.weights @ together - self._wording
        for offset in (-1, 1):
            yield f"same_author{offset:+}", stretches.shifted(authors, offset) == authors
            yield f"asks{offset:+}", stretches.shifted(asks, offset)
            yield f"substance{offset:+}", stretches.shifted(size, offset)
        yield "answers", stretches.shifted(asks * strength, -1)
        yield "opening", 1 / (1 + stretches.places - stretches.starts)
        yield "closing", 1 / (stretches.ends - stretches.places)

    def _surroundings(self) -> Named:
        stretches, size = self._stretches, np.sqrt(self.matches.substance)
        signals = np.stack([size, self._meaning * size, self._wording, self._speaker, np.ones_like(size)])
        stacked = np.concatenate([signals, self._sharp**2])
        for name, span in _SPANS.items():
            totals = stretches.total(stacked, *span)
            (mass, meaning, wording, speaker, count), by_term = totals[:5], totals[5:]
            yield f"{name}_meaning", _gap(meaning / (mass + 2))
            yield f"{name}_density", _share_of_best(wording / (count + 2))
            yield f"{name}_cover", _gap(self._probe.weights @ (by_term / (by_term + 0.7)))
            if name in ("near", "topic"):
                yield f"{name}_speaker", speaker / count
                yield f"{name}_substance", mass / count

    def _passages(self) -> Named:
        """A long discussion is found by the words that gather in it, and not by those said all along."""
        stretches, probe = self._stretches, self._probe
        strong = self._sharp**2
        spread = (stretches.total(strong, -10, 10) > 0.5).mean(axis=1)
        weights = shares(probe.weights * np.log(1.1 / (spread + 0.05)))
        yield "gathered", _gap(weights @ self._sharp)
        yield "spread", probe.weights @ spread
        size = np.sqrt(self.matches.substance)
        stacked = np.concatenate(
            [[size, size * self._meaning, self.matches.substance * self._speaker], strong]
        )
        for name, (first, last) in _PASSAGES.items():
            # A sum of sums weighs the middle most.
            totals = stretches.total(stretches.total(stacked, first, last), first, last) / (last - first + 1)
            cover = weights @ (totals[3:] / (totals[3:] + 0.6))
            meaning = totals[1] / (totals[0] + 3)
            yield f"{name}_gathered", _share_of_best(cover)
            yield f"{name}_mass", _share_of_best(weights @ np.log1p(totals[3:]))
            yield f"{name}_floor", _share_of_best(totals[2])
            yield f"{name}_standing", (meaning - meaning.mean()) / (meaning.std() + 0.02)
        # A meeting's agenda and its summing up name every subject, and discuss none.
        yield from ((f"goes_on{offset:+}", stretches.goes_on(offset)) for offset in (-100, -40, -15, 25))

    def _feedback(self) -> Named:
        """The best matches tell what else the subject is called, and where it was discussed."""
        stretches = self._stretches
        smooth = self._blend + 0.3 * self._speaker + 0.15 * stretches.total(self._blend, -2, 2)
        top = best(smooth, FEEDBACK_MESSAGES)
        centre = softmax(4 * smooth[top]) @ unit(self._index.vectors[self._rows[top]])
        scaled = centre * 127 / max(float(np.abs(centre).max(initial=0)), 1e-6)
        echo = self._index.cosines(scaled.astype(np.int8), self._rows)
        yield "echo", echo - np.median(echo)
        yield "topic_echo", _gap(stretches.total(echo - np.median(echo), -5, 5))
        heat = softmax(6 * smooth)
        for first, last in ((-3, -1), (1, 3), (-12, -1), (1, 12)):
            yield f"heat{first:+}{last:+}", np.sqrt(np.maximum(stretches.total(heat, first, last), 0))

    def _circumstances(self) -> Named:
        times, period = self._index.times[self._rows], self._probe.recoded.period
        for trait in (Trait.AUTOMATIC, Trait.NOISE, Trait.QUESTION, Trait.IN_THREAD, Trait.IN_MEETING):
            yield f"is_{trait.name}".lower(), self._has(trait)
        named = max(self._probe.recoded.speakers.values(), default=0)
        yield "speaker", self._speaker
        yield "other_speaker", named - self._speaker
        yield "in_period", closeness(times, period, days=1)
        yield "near_period", closeness(times, period, days=10)
        tells_time = self._words.any_of(terms_of(_TIME_WORDS))
        yield "tells_time", tells_time
        yield "tells_when", tells_time * (self._probe.recoded.intent is Intent.WHEN)

    def _has(self, trait: Trait) -> Scores:
        return np.asarray(self._index.traits[self._rows] & trait.value > 0, dtype=np.float32)


def _gap(values: Matrix) -> Matrix:
    return np.asarray(values - values.max())


def _with_gap(name: str, values: Scores) -> Named:
    yield name, values
    yield f"{name}_gap", _gap(values)


def _share_of_best(values: ArrayLike) -> Scores:
    array = np.asarray(values, dtype=np.float32)
    return array / max(float(array.max()), 1e-3)
