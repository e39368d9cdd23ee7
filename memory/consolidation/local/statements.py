"""Word a finding from its evidence: the clauses that the network keeps, tidied and in reading order."""

import re
from dataclasses import dataclass, replace

from memory.consolidation.local.clauses import content_words, figures, is_chinese, width
from memory.consolidation.local.findings import Finding
from memory.consolidation.local.options import chosen_option
from memory.consolidation.local.passages import Act, Note
from memory.consolidation.local.reading import Reading
from memory.consolidation.local.wording import (
    as_sentence,
    in_third_person,
    is_question,
    tidied,
    with_promiser,
)
from memory.diary.noise import is_chatter

MAX_CHARS = 300
NAME_CHARS = 20  # names take the place of "I"
KEEP_STATING, KEEP_SUPPORTING, KEEP_IF_BARE = 0.2, 0.2, 0.03
BARE_SPOKEN, BARE_SPOKEN_WORDS = 0.35, 5
WHOLE_WIDTH = 160
BARE_WIDTH = 60  # a statement shorter than this seldom names its subject


@dataclass(frozen=True, slots=True)
class _Clause:
    reading: Reading
    place: int
    text: str
    need: float


def statement_of(finding: Finding, *, is_meeting: bool) -> str:
    kept = _fitting(_wanted_of_speech(finding) if is_meeting else _wanted(finding))
    in_order = sorted(finding.readings, key=lambda reading: reading.number)
    passages = {r: _joined([clause for clause in kept if clause.reading is r]) for r in in_order}
    _resolve_choice(finding.stating, passages)
    chinese = is_chinese(" ".join(reading.line.text for reading in in_order))
    sentences = [
        as_sentence(
            (with_promiser if is_meeting else in_third_person)(text, reading.line.message.author.name),
            chinese,
            asks=_asks(reading, finding, text),
        )
        for reading in _reading_order(finding, passages)
        if (text := tidied(passages[reading], is_speech=is_meeting))
    ]
    statement = ("" if chinese else " ").join(sentences) or finding.stating.line.text
    return statement if len(statement) <= MAX_CHARS else statement[: MAX_CHARS - 1].rsplit(" ", 1)[0] + "…"


def _asks(reading: Reading, finding: Finding, text: str) -> bool:
    return reading.number < finding.stating.number and is_question(text)


def _wanted(finding: Finding) -> list[_Clause]:
    stating = _clauses(finding.stating)
    is_kept_whole = width(finding.stating.line.text) <= WHOLE_WIDTH
    floor = 0 if is_kept_whole else min(KEEP_STATING, max(finding.stating.keeps))
    places = [clause.place for clause in stating if clause.need >= floor]
    # Nothing is cut from the middle, where it might be a "not" or a condition.
    wanted = [replace(clause, need=clause.need + 1) for clause in stating[places[0] : places[-1] + 1]]
    others = [
        clause for reading in finding.supports for clause in _clauses(reading) if not is_chatter(clause.text)
    ]
    others += stating[: places[0]] + stating[places[-1] + 1 :]
    for clause in sorted(others, key=lambda clause: -clause.need):
        said = content_words(" ".join(each.text for each in wanted))
        is_bare = sum(width(each.text) for each in wanted) < BARE_WIDTH
        if content_words(clause.text) - said and clause.need >= (
            KEEP_IF_BARE if is_bare else KEEP_SUPPORTING
        ):
            wanted.append(clause)
    return wanted


def _wanted_of_speech(finding: Finding) -> list[_Clause]:
    """Whole sentences only: spoken clauses, spliced, make nonsense."""
    stating, *linked = finding.linked
    # Someone else's "I" would read as the speaker's.
    speaker = stating.line.message.author
    others = [r for r in linked if r.line.message.author == speaker or not re.search(r"\bI\b", r.line.text)]
    wanted = [replace(clause, need=2) for clause in _clauses(stating)]
    is_short = len(content_words(stating.line.text)) < BARE_SPOKEN_WORDS
    if others and (is_short or stating.notes[Note.LACKS_SUBJECT] >= BARE_SPOKEN):
        subject = max(others, key=lambda other: stating.link(other) + other.acts[Act.SUPPORTS])
        if len(subject.line.text) + len(stating.line.text) < MAX_CHARS - NAME_CHARS:
            wanted += _clauses(subject)
    return wanted


def _clauses(reading: Reading) -> list[_Clause]:
    pairs = zip(reading.line.clauses, reading.keeps, strict=True)
    return [_Clause(reading, place, text, need) for place, (text, need) in enumerate(pairs)]


def _fitting(wanted: list[_Clause]) -> list[_Clause]:
    kept, room = list[_Clause](), MAX_CHARS - NAME_CHARS
    for clause in sorted(wanted, key=lambda clause: -clause.need):
        if len(clause.text) < room or not kept:
            kept.append(clause)
            room -= len(clause.text) + 1
    return sorted(kept, key=lambda clause: clause.place)


def _reading_order(finding: Finding, passages: dict[Reading, str]) -> list[Reading]:
    """As said, unless that would open with a figure that the finding goes on to overrule."""
    in_order = [reading for reading, passage in passages.items() if passage]
    settled = figures(passages[finding.stating])
    overruled = [
        reading
        for reading in in_order
        if reading.number < finding.stating.number
        and settled
        and figures(passages[reading]) - settled
        and not passages[reading].endswith(("?", "？"))
    ]
    return sorted(in_order, key=lambda reading: reading in overruled)


def _joined(clauses: list[_Clause]) -> str:
    text = ""
    for clause in clauses:
        is_punctuated = not text or not text[-1].isalnum() or is_chinese(text)
        text += (" " if is_punctuated else "; ") + clause.text.strip()
    return re.sub(r"(?<=[，。；：！？]) ", "", text.strip())


def _resolve_choice(stating: Reading, passages: dict[Reading, str]) -> None:
    """Put the option in place of "the second one", and keep of the list only what it was about."""
    exchanges = [(listing, stating) for listing in reversed(passages) if listing.number < stating.number]
    exchanges += [(stating, reply) for reply in passages if reply.number > stating.number]
    for listing, reply in exchanges:
        if choice := chosen_option(listing.line.text, reply.line.text):
            passages[listing], passages[reply] = choice.topic, choice.answer
            return
