"""The extractor that takes over once a model is set."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from config.entities import EntitiesSettings
from memory.consolidation.interface import LLM_PREFIX, Candidate, Comparison, Judgement, Window
from memory.consolidation.llm import consolidate_prompt, extract_prompt
from memory.consolidation.llm.candidates import candidates_of
from memory.consolidation.llm.excerpts import Excerpt, pack
from memory.consolidation.llm.instructions import Instructions
from memory.consolidation.llm.listings import Listing, list_claims
from memory.errors import ModelError
from memory.llm.client import Llm, Prompt
from memory.llm.errors import UnavailableError, UnreadableError

MAX_DEAD_ENDS = 6  # single messages that fail however they are cut; past these the model is at fault


class Divisible(Protocol):
    def halves(self) -> Sequence[Self]: ...


Part = TypeVar("Part", bound=Divisible)
Found = TypeVar("Found")


@dataclass(frozen=True, slots=True)
class LlmExtractor:
    llm: Llm
    instructions: Instructions
    entities: EntitiesSettings

    @property
    def name(self) -> str:
        return f"{LLM_PREFIX}{self.llm.model}-{self.instructions.version}"

    @property
    def is_remote(self) -> bool:
        return True

    def extract(self, windows: Sequence[Window]) -> list[list[Candidate] | ModelError]:
        found: dict[int, list[Candidate]] = {window.id: [] for window in windows}
        failed: dict[int, ModelError] = {}
        excerpts = pack(windows, self.llm.settings.messages_per_request)
        for excerpt, result in self._ask_about(excerpts, self._extract):
            if isinstance(result, ModelError):
                failed |= {window.id: result for window in excerpt.windows}
                continue
            for window_id, candidate in result:
                found[window_id].append(candidate)
        return [failed.get(window.id, found[window.id]) for window in windows]

    def consolidate(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        judgements = []
        for _, result in self._ask_about(list_claims(comparisons), self._consolidate):
            if isinstance(result, ModelError):
                raise result
            judgements += result
        return judgements

    def _extract(self, excerpt: Excerpt) -> list[tuple[int, Candidate]]:
        instructions = extract_prompt.with_rules(self.instructions.extract, self.entities)
        prompt = Prompt("extract", instructions, excerpt.text, extract_prompt.SHAPE)
        entries = self.llm.complete(prompt, extract_prompt.Extraction).facts
        return list(candidates_of(entries, excerpt, self.entities))

    def _consolidate(self, listing: Listing) -> list[Judgement]:
        instructions = consolidate_prompt.with_rules(self.instructions.consolidate)
        prompt = Prompt("consolidate", instructions, listing.text, consolidate_prompt.SHAPE)
        return list(listing.judgements(self.llm.complete(prompt, consolidate_prompt.Links).links))

    def _ask_about(
        self, parts: Sequence[Part], ask: Callable[[Part], Found]
    ) -> list[tuple[Part, Found | ModelError]]:
        """In parallel. What is too much for the model is halved. After an outage, no more is sent."""
        fatal: list[ModelError] = []
        dead_ends: list[ModelError] = []

        def attempt(part: Part) -> list[tuple[Part, Found | ModelError]]:
            if fatal:
                return [(part, fatal[0])]
            try:
                return [(part, ask(part))]
            except UnreadableError as error:
                if halves := part.halves():
                    return [result for half in halves for result in attempt(half)]
                dead_ends.append(error)
                if len(dead_ends) >= MAX_DEAD_ENDS:
                    fatal.append(error)
                return [(part, error)]
            except ModelError as error:
                if isinstance(error, UnavailableError):
                    fatal.append(error)
                return [(part, error)]

        with ThreadPoolExecutor(self.llm.settings.parallel_requests) as pool:
            return [result for results in pool.map(attempt, parts) for result in results]
