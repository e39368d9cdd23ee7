"""Word a finding from its evidence: the clauses that the network keeps, tidied and in reading order."""

import re
from dataclasses import dataclass

from memory.consolidation.local.clauses import is_chinese
from memory.consolidation.local.findings import Finding
from memory.consolidation.local.options import chosen_option
from memory.consolidation.local.reading import Reading
from memory.consolidation.local.wording import as_sentence, in_third_person, is_question, tidied

MAX_CHARS = 300
KEEP_STATING, KEEP_SUPPORTING = 0.25, 0.3


@dataclass(frozen=True, slots=True)
class _Clause:
    reading: Reading
    place: int
    text: str
    need: float


def statement_of(finding: Finding, *, is_meeting: bool) -> str:
    kept = _fitting(_wanted(finding, is_meeting=is_meeting))
    in_order = sorted(finding.readings, key=lambda reading: reading.number)
    passages = {r: _joined([clause for clause in kept if clause.reading is r]) for r in in_order}
    _resolve_choice(finding.stating, passages)
    chinese = is_chinese(" ".join(reading.line.text for reading in in_order))
    sentences = [
        as_sentence(
            in_third_person(text, reading.line.message.author.name),
            chinese,
            asks=_asks(reading, finding, text),
        )
        for reading, passage in passages.items()
        if (text := tidied(passage, is_speech=is_meeting))
    ]
    statement = ("" if chinese else " ").join(sentences) or finding.stating.line.text
    return statement if len(statement) <= MAX_CHARS else statement[: MAX_CHARS - 1].rsplit(" ", 1)[0] + "…"


def _asks(reading: Reading, finding: Finding, text: str) -> bool:
    return reading.number < finding.stating.number and is_question(text)


def _wanted(finding: Finding, *, is_meeting: bool) -> list[_Clause]:
    wanted = []
    for reading in finding.readings:
        clauses = [
            _Clause(reading, place, *pair)
            for place, pair in enumerate(zip(reading.line.clauses, reading.keeps, strict=True))
        ]
        if reading is finding.stating:
            floor = 0 if is_meeting else min(KEEP_STATING, max(reading.keeps))
            places = [clause.place for clause in clauses if clause.need >= floor]
            # Nothing is cut from the middle, where it might be a "not" or a condition.
            wanted += [
                _Clause(reading, c.place, c.text, c.need + 1) for c in clauses[places[0] : places[-1] + 1]
            ]
        else:
            wanted += [clause for clause in clauses if clause.need >= KEEP_SUPPORTING]
    return wanted


def _fitting(wanted: list[_Clause]) -> list[_Clause]:
    kept, room = list[_Clause](), MAX_CHARS - 20
    for clause in sorted(wanted, key=lambda clause: -clause.need):
        if len(clause.text) < room or not kept:
            kept.append(clause)
            room -= len(clause.text) + 1
    return sorted(kept, key=lambda clause: clause.place)


def _joined(clauses: list[_Clause]) -> str:
    text = " ".join(clause.text.strip() for clause in clauses)
    return re.sub(r"(?<=[，。；：！？]) ", "", text)


def _resolve_choice(stating: Reading, passages: dict[Reading, str]) -> None:
    """Put the option in place of "the second one", and keep of the list only what it was about."""
    for listing in reversed([reading for reading in passages if reading.number < stating.number]):
        if choice := chosen_option(listing.line.text, stating.line.text):
            passages[listing], passages[stating] = choice.topic, choice.answer
            return
