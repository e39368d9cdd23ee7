"""Gather lines into findings: the line that settles something, and those that belong with it."""

from dataclasses import dataclass

import numpy as np

from memory.consolidation.local.passages import KINDS, Act, Flag
from memory.consolidation.local.reading import Reading
from memory.facts.vocabulary import Kind

LINKED = 0.5
MAX_SUPPORTS = 3
FAINT = 0.06
TENTATIVE = 0.3
SPEECH_REACH = 4  # lines


@dataclass(frozen=True, slots=True)
class Finding:
    stating: Reading
    supports: tuple[Reading, ...]  # the most telling first
    confidence: float

    @property
    def readings(self) -> tuple[Reading, ...]:
        return (self.stating, *self.supports)

    @property
    def kind(self) -> Kind:
        return KINDS[int(np.argmax(sum(r.kinds * r.acts[Act.STATES] for r in self.readings)))]

    @property
    def may_follow_up(self) -> bool:
        """Whether it could repeat, change or complete something known, even if it is no fact alone."""
        acts = self.stating.acts
        return bool(acts[Act.REPEATS] + acts[Act.REPORTS_DONE] + self.confidence >= TENTATIVE)

    @property
    def holds_several_facts(self) -> bool:
        return bool(self.stating.flags[Flag.HOLDS_SEVERAL_FACTS] > 0.3)


def find(readings: list[Reading], *, is_meeting: bool) -> list[Finding]:
    """Likeliest first, each line claiming those linked to it, so that one exchange gives one finding."""
    free = [reading for reading in readings if not reading.line.message.is_automatic]
    findings = []
    for stating in sorted(free, key=lambda reading: -reading.acts[Act.STATES]):
        if stating not in free or _settles(stating) < FAINT:
            continue
        free.remove(stating)
        finding = _spoken(stating, free) if is_meeting else _written(stating, free)
        free = [reading for reading in free if reading not in finding.supports]
        if own := _led_by_own_message(finding):
            findings.append(own)
    return sorted(findings, key=lambda finding: finding.stating.number)


def _settles(reading: Reading) -> float:
    return float(reading.acts[[Act.STATES, Act.REPEATS, Act.REPORTS_DONE]].sum())


def _written(stating: Reading, free: list[Reading]) -> Finding:
    linked = [reading for reading in free if stating.link(reading) >= LINKED]
    linked.sort(key=lambda reading: -stating.link(reading) - max(reading.keeps))
    # The network may be sure that an exchange settles something, and unsure which line does it.
    shared = sum(reading.acts[Act.STATES] * stating.link(reading) for reading in linked)
    return Finding(stating, tuple(linked), min(float(stating.acts[Act.STATES] + 0.5 * shared), 1.0))


def _spoken(stating: Reading, free: list[Reading]) -> Finding:
    """One point runs over several turns, so likely neighbours join it even without a clear link."""
    states = float(stating.acts[Act.STATES])
    linked = [
        reading
        for reading in free
        if abs(reading.number - stating.number) <= SPEECH_REACH
        and (stating.link(reading) >= LINKED or states / 3 < reading.acts[Act.STATES] < 0.5)
    ]
    linked.sort(key=lambda reading: -reading.acts[Act.STATES])
    return Finding(stating, tuple(linked), states)


def _led_by_own_message(finding: Finding) -> Finding | None:
    """What an earlier window stated is that window's to report."""
    if finding.stating.line.message.is_context:
        return None
    return Finding(finding.stating, finding.supports[:MAX_SUPPORTS], finding.confidence)
