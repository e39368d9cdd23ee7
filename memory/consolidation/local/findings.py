"""Gather lines into findings: the line that settles something, and those that belong with it."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from memory.consolidation.local.clauses import width
from memory.consolidation.local.passages import KINDS, Act, Flag, Note
from memory.consolidation.local.reading import Reading
from memory.facts.vocabulary import Kind

LINKED = 0.35
DISTINCT, INSEPARABLE = 0.6, 0.9  # a line likely to state a fact itself needs a surer link
SUPPORT_SHARE = 0.15  # in choosing the line that leads
UNCLAIMED_SUPPORT = 0.6  # a proposal that no other finding claims may be the fact itself
MIN_LONE_WIDTH = 45
MAX_SUPPORTS = 3
FAINT = 0.06
TENTATIVE = 0.3
CROWDED = 0.15  # low, since a second reading can still find that it is one fact
SPEECH_REACH = 900  # characters
BARE_PENALTY, QUESTION_PENALTY = 0.5, 0.5
SPEECH_JOINS = (0.03, 0.3)  # a sentence less likely than this is chatter, and one likelier is its own point


@dataclass(frozen=True, slots=True)
class Finding:
    stating: Reading
    supports: tuple[Reading, ...]  # the most telling first
    confidence: float

    @property
    def readings(self) -> tuple[Reading, ...]:
        return (self.stating, *self.supports)

    @property
    def linked(self) -> tuple[Reading, ...]:
        """Without the turns that are only near it. They are evidence, but no part of its wording."""
        return (self.stating, *(r for r in self.supports if self.stating.link(r) >= LINKED))

    @property
    def kind(self) -> Kind:
        likeliest = np.argmax(sum(r.kinds * r.acts[Act.STATES] for r in self.readings))
        return KINDS[int(likeliest)]

    @property
    def may_follow_up(self) -> bool:
        """Whether it could repeat, change or complete something known, even if it is no fact alone."""
        acts = self.stating.acts
        return bool(acts[Act.REPEATS] + acts[Act.REPORTS_DONE] + self.confidence >= TENTATIVE)

    @property
    def holds_several_facts(self) -> bool:
        return bool(self.stating.flags[Flag.HOLDS_SEVERAL_FACTS] > CROWDED)


def find(readings: list[Reading], *, is_meeting: bool) -> list[Finding]:
    """Likeliest first, each line claiming those linked to it, so that one exchange gives one finding."""
    free = [reading for reading in readings if not reading.line.message.is_automatic]
    ends = list(accumulate(len(reading.line.text) for reading in readings))
    promise = {r: _settles_aloud(r) if is_meeting else _settles_in_writing(r) for r in free}
    findings: list[Finding] = []
    for stating in sorted(free, key=promise.__getitem__, reverse=True):
        is_faint = max(1 - stating.acts[[Act.CHATTER, Act.MISLEADS]].sum(), promise[stating]) < FAINT
        if stating not in free or is_faint:
            continue
        free.remove(stating)
        finding = _spoken(stating, free, ends) if is_meeting else _written(stating, free, findings)
        free = [reading for reading in free if reading not in finding.supports]
        findings.append(finding)
    # What an earlier window stated is that window's to report.
    own = [finding for finding in findings if not finding.stating.line.message.is_context]
    return sorted(own, key=lambda finding: finding.stating.number)


def _settles_in_writing(reading: Reading) -> float:
    return float(reading.acts[Act.STATES] + SUPPORT_SHARE * reading.acts[Act.SUPPORTS])


def _settles_aloud(reading: Reading) -> float:
    """Of "let's do that" and the chair's summary of it, the summary should lead."""
    chance = reading.acts[Act.STATES] * (1 - BARE_PENALTY * reading.notes[Note.LACKS_SUBJECT])
    is_request = KINDS[int(reading.kinds.argmax())] is Kind.COMMITMENT
    is_asking = reading.line.text.endswith(("?", "？")) and not is_request
    return float(chance * (1 - QUESTION_PENALTY * is_asking))


def _written(stating: Reading, free: list[Reading], earlier: list[Finding]) -> Finding:
    linked = [
        r for r in free if stating.link(r) >= (LINKED if r.acts[Act.STATES] < DISTINCT else INSEPARABLE)
    ]
    linked.sort(key=lambda reading: -stating.link(reading) - max(reading.keeps))
    # The network may be sure that an exchange settles something, and unsure which line does it.
    states = stating.acts[Act.STATES] + 0.5 * sum(r.acts[Act.STATES] * stating.link(r) for r in linked)
    taken = max((stating.link(r) for finding in earlier for r in finding.readings), default=0.0)
    text = stating.line.text
    is_idle = not linked and (text.endswith(("?", "？")) or width(text) < MIN_LONE_WIDTH)
    supports = 0.0 if is_idle else UNCLAIMED_SUPPORT * stating.acts[Act.SUPPORTS] * (1 - taken) ** 2
    return Finding(stating, tuple(linked[:MAX_SUPPORTS]), min(float(states + supports), 1.0))


def _spoken(stating: Reading, free: list[Reading], ends: list[int]) -> Finding:
    """One point runs over several turns, so likely neighbours join it even without a clear link."""
    linked = [
        reading
        for reading in free
        if stating.link(reading) >= LINKED
        or (
            abs(ends[reading.number] - ends[stating.number]) <= SPEECH_REACH
            and SPEECH_JOINS[0] < reading.acts[Act.STATES] < SPEECH_JOINS[1]
        )
    ]
    linked.sort(key=lambda reading: (stating.link(reading) < LINKED, -reading.acts[Act.STATES]))
    return Finding(stating, tuple(linked[:MAX_SUPPORTS]), _settles_aloud(stating))
