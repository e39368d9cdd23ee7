"""The default extractor: no key, and no text leaves the machine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memory.consolidation.interface import LOCAL_PREFIX, Candidate, Comparison, Judgement, Window
from memory.consolidation.local.calibration import Calibration
from memory.consolidation.local.commitments import due_date, owner_of
from memory.consolidation.local.findings import Finding, find
from memory.consolidation.local.laughter import is_laughed_at
from memory.consolidation.local.lines import as_separate_messages, window_lines
from memory.consolidation.local.network import WEIGHTS, load_network, reading_weights
from memory.consolidation.local.pairs import PairReader
from memory.consolidation.local.reading import Reading, read
from memory.consolidation.local.spoken_forms import with_spoken_forms
from memory.consolidation.local.statements import statement_of
from memory.consolidation.local.verdicts import judge
from memory.errors import ModelError
from memory.facts.vocabulary import Kind, Quote


class LocalExtractor:
    is_remote = False

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights = weights

    @property
    def name(self) -> str:
        return LOCAL_PREFIX + self.calibration.version

    @cached_property
    def calibration(self) -> Calibration:
        with reading_weights():
            return Calibration.model_validate_json((self._weights / "calibration.json").read_bytes())

    def extract(self, windows: Sequence[Window]) -> list[list[Candidate] | ModelError]:
        windows = list(map(_without_asides, windows))
        return [
            [
                _candidate(finding, window, is_tentative=not self._is_fact(finding, window))
                for finding in findings
                if self._is_fact(finding, window) or (finding.may_follow_up and not window.is_meeting)
            ]
            for window, findings in zip(windows, self._findings(windows), strict=True)
        ]

    def read(self, windows: Sequence[Window]) -> list[list[Reading]]:
        readings = read(load_network(self._weights), list(map(window_lines, windows)))
        with reading_weights():
            return [
                with_spoken_forms(each, window.chair_id, self._weights) if window.is_meeting else each
                for window, each in zip(windows, readings, strict=True)
            ]

    def consolidate(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        pairs = self._pairs.close_pairs(comparisons)
        return judge(pairs, self._pairs.features(pairs), self.calibration) if pairs else []

    @cached_property
    def _pairs(self) -> PairReader:
        return PairReader(load_network(self._weights))

    def _is_fact(self, finding: Finding, window: Window) -> bool:
        calibration = self.calibration
        threshold = calibration.speech_threshold if window.is_meeting else calibration.chat_threshold
        return finding.confidence >= threshold and not is_laughed_at(finding.stating.line.message, window)

    def _findings(self, windows: Sequence[Window]) -> list[list[Finding]]:
        """A message that seems to settle several things is read again, a sentence at a time."""
        network = load_network(self._weights)
        readings = self.read(windows)
        findings = [find(each, is_meeting=w.is_meeting) for w, each in zip(windows, readings, strict=True)]
        again = {
            place: as_separate_messages(window_lines(windows[place], by_sentence=crowded))
            for place, found in enumerate(findings)
            if not windows[place].is_meeting
            and (crowded := {f.stating.line.message.id for f in found if f.holds_several_facts})
        }
        for place, each in zip(again, read(network, list(again.values())), strict=True):
            both = (findings[place], find(each, is_meeting=False))
            findings[place] = max(
                both, key=lambda found: sum(self._is_fact(f, windows[place]) for f in found)
            )
        return findings


def _without_asides(window: Window) -> Window:
    """A call's chat is remarks on what is being said. With no transcript beside it, it is read as chat."""
    spoken = tuple(message for message in window.messages if not message.is_aside)
    has_speech = any(not message.is_context for message in spoken)
    return replace(window, messages=spoken) if has_speech else replace(window, is_meeting=False)


def _candidate(finding: Finding, window: Window, *, is_tentative: bool) -> Candidate:
    is_commitment = finding.kind is Kind.COMMITMENT
    owner = owner_of(finding, window.teammates, is_speech=window.is_meeting) if is_commitment else None
    return Candidate(
        statement_of(finding, is_meeting=window.is_meeting),
        finding.kind,
        _quotes(finding),
        finding.confidence,
        owner_id=owner.id if owner else None,
        due=due_date(finding) if is_commitment else None,
        is_tentative=is_tentative,
    )


def _quotes(finding: Finding) -> tuple[Quote, ...]:
    """One for each message, spanning all its lines that count."""
    quotes = []
    for message in dict.fromkeys(reading.line.message for reading in finding.readings):
        spans = [reading.line.span for reading in finding.readings if reading.line.message is message]
        quotes.append(Quote(message.id, message.text[min(spans).start : max(spans).end].strip()))
    return tuple(quotes)
