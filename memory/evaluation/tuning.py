"""Rewrites one step's instructions with GEPA, and judges the result on exercises that it never saw."""

import random
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch, ProposalFn

from memory.consolidation.llm.extractor import LlmExtractor
from memory.consolidation.llm.instructions import Instructions
from memory.entities.names import find_mentions
from memory.evaluation.exercises import Exercise, Marked
from memory.index.terms import CJK, words_of
from memory.llm.client import Prompt
from memory.llm.errors import BadOutputError, UnreadableError

MIN_EXERCISES = 6
MIN_GAIN = 0.01
MAX_GROWTH = 1.5  # over the built-in instructions, since every request pays for them
QUOTED_RUN = 4  # words in a row that make a quotation

_REWRITING = """\
You improve the instructions that another model follows. Keep what works and mend the kinds of fault shown. \
Give general rules only: never quote the examples, nor name their people, things or figures. The reply's \
format is set elsewhere. Stay under {limit} characters."""
_TEMPLATE = """The instructions:
```
<curr_param>
```
Inputs, what was made of them, and the faults:
```
<side_info>
```
Write the new instructions within ``` marks."""


@dataclass(frozen=True, slots=True)
class Trial:
    """Both scores are on the held-back exercises."""

    text: str
    held_back: int
    before: float
    after: float

    @property
    def is_better(self) -> bool:
        return self.after >= self.before + MIN_GAIN


def tune(extractor: LlmExtractor, step: str, exercises: Sequence[Exercise], attempts: int) -> Trial:
    """A third is learnt from, a third picks among the rewrites, and a third is held back."""
    shuffled = random.Random(0).sample(exercises, len(exercises))
    held_back, choosing, learning = (shuffled[start::3] for start in range(3))
    adapter = _Adapter(extractor, step, [one.text for one in exercises if one.is_verdict])
    current = {step: getattr(extractor.instructions, step)}
    best = optimize(
        current,
        learning,
        choosing,
        adapter=adapter,
        reflection_lm=adapter.rewrite,
        reflection_prompt_template=_TEMPLATE,
        max_metric_calls=attempts,
        logger=_Silence(),
    ).best_candidate
    assert isinstance(best, dict)
    before = fmean(adapter.evaluate(held_back, current).scores)
    after = before if best == current else fmean(adapter.evaluate(held_back, best).scores)
    return Trial(best[step], len(held_back), before, after)


class _Adapter:
    propose_new_texts: ProposalFn | None = None

    def __init__(self, extractor: LlmExtractor, step: str, real_chat: Sequence[str]) -> None:
        self._extractor = extractor
        self._step = step
        self._current: str = getattr(extractor.instructions, step)
        self._limit = round(MAX_GROWTH * len(getattr(Instructions(), step)))
        self._private = set().union(*map(_fingerprints, real_chat)) - _fingerprints(self._current)
        self._private -= {(word,) for word in words_of(self._current)}

    def evaluate(
        self, batch: list[Exercise], candidate: dict[str, str], capture_traces: bool = False
    ) -> EvaluationBatch[Exercise, Marked]:
        if fault := self._fault_of(candidate[self._step]):
            marked = [Marked(0, "", [fault]) for _ in batch]
        else:
            instructions = replace(self._extractor.instructions, **candidate)
            extractor = replace(self._extractor, instructions=instructions)
            with ThreadPoolExecutor(extractor.llm.settings.parallel_requests) as pool:
                marked = list(pool.map(lambda exercise: _attempt(exercise, extractor), batch))
        return EvaluationBatch(marked, [one.score for one in marked], batch if capture_traces else None)

    def make_reflective_dataset(
        self,
        candidate: dict[str, str],
        eval_batch: EvaluationBatch[Exercise, Marked],
        components_to_update: list[str],
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        records = [
            {"Input": exercise.text, "Reply": marked.reply, "Faults": "\n".join(marked.faults) or "None"}
            for exercise, marked in zip(eval_batch.trajectories or (), eval_batch.outputs, strict=True)
        ]
        return {self._step: records}

    def rewrite(self, prompt: str | list[dict[str, Any]]) -> str:
        return self._extractor.llm.write(Prompt("tune", _REWRITING.format(limit=self._limit), str(prompt)))

    def _fault_of(self, text: str) -> str | None:
        """Instructions go with every channel's requests and outlive erasure, so they may quote nobody."""
        if text == self._current:
            return None
        if not 0 < len(text) <= self._limit:
            return f"The instructions must be under {self._limit} characters."
        used = _fingerprints(text) | {(word,) for word in words_of(text)}
        return "The instructions quote the examples." if used & self._private else None


class _Silence:
    """GEPA's own log prints every prompt that it tries."""

    def log(self, message: str) -> None:
        pass


def _attempt(exercise: Exercise, extractor: LlmExtractor) -> Marked:
    """Bad output is the prompt's fault. An outage is not, and ends the run."""
    try:
        return exercise.attempt(extractor)
    except (BadOutputError, UnreadableError) as error:
        return Marked(0, "", [str(error)])


def _fingerprints(text: str) -> set[tuple[str, ...]]:
    """Its runs of words, and its names."""
    words = re.findall(rf"[{CJK}]|[^\W{CJK}]+", text.casefold())
    runs = {tuple(words[start : start + QUOTED_RUN]) for start in range(len(words) - QUOTED_RUN + 1)}
    names = (mention.name for line in text.splitlines() for mention in find_mentions(line))
    return runs | {(word,) for name in names for word in words_of(name)}
