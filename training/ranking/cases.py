"""The questions of a labelled set, whichever of the two layouts it has."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

from training.split import SERIES_NAME_CHARS

FOLDS = 4


@dataclass(frozen=True, slots=True)
class Case:
    text: str
    group: str  # the team or meeting series, which cross-validation never splits
    evidence: frozenset[str]  # source ids; none where nothing is settled
    outdated: frozenset[str] = frozenset()  # behind what the answer replaced
    terms: tuple[tuple[str, ...], ...] = ()  # an answer names one alternative of each
    asker: str | None = None
    channel: str | None = None
    hides_answer: bool = False  # asked without access to the answer's channel, or before it was given
    is_early: bool = False  # asked of one channel as soon as the answer was given, as in a new memory

    @property
    def fold(self) -> int:
        return crc32(self.group.encode()) % FOLDS

    def is_said_by(self, text: str) -> bool:
        return all(any(term in text.lower() for term in group) for group in self.terms)


def read_cases(folder: Path) -> list[Case]:
    if (folder / "gold.json").exists():
        return list(_team_cases(folder))
    rows = map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    cases = [
        Case(row["question"], _series(row["channel"]), frozenset(row["evidence"]), channel=row["channel"])
        for row in rows
    ]
    return cases + [replace(case, hides_answer=True) for case in cases[::2]]


def _series(channel: str) -> str:
    return channel[:SERIES_NAME_CHARS] if channel[:2].isupper() else channel


def _team_cases(folder: Path) -> Iterator[Case]:
    gold = json.loads((folder / "gold.json").read_text(encoding="utf-8"))
    facts = {fact["id"]: fact for fact in gold["facts"]}
    for number, question in enumerate(gold["questions"]):
        current = [] if question["type"] == "forbidden" else question["facts"]
        earlier: set[str] = set()
        while more := {id_ for id_, f in facts.items() if f["replaced_by"] in {*current, *earlier}} - earlier:
            earlier |= more
        evidence, outdated = (
            frozenset(message for id_ in ids for message in facts[id_]["evidence"])
            for ids in (current, earlier)
        )
        terms = tuple(map(tuple, question["terms"]))
        case = Case(question["question"], folder.name, evidence, outdated, terms, question["asker"])
        yield case
        if case.asker and evidence and not outdated and number % 5 == 0:
            yield replace(case, hides_answer=True)
        if case.asker and not outdated and number % 5 == 1:
            yield replace(case, is_early=True)
