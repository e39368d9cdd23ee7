"""Finds the known names in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

from memory.access.tables import people
from memory.entities.names import name_key
from memory.entities.reads import Entities, Entity
from memory.index.terms import CJK

LONGEST_NAME_WORDS = 4
LONGEST_CJK_NAME = 6
NAMES_PER_QUERY = 10_000

_WORD = re.compile(rf"([{CJK}])|[^\W_{CJK}]+")


@dataclass(frozen=True, slots=True)
class Naming:
    start: int
    end: int
    entity: Entity


def names_in(connection: Connection, entities: Entities, text: str) -> list[Naming]:
    """In order, and never overlapping: the longer name wins."""
    runs = {(start, end): name_key(text[start:end]) for start, end in _runs(text)}
    full_names = _people_by_first_name(
        connection, {key for (start, _), key in runs.items() if not text[start].islower()}
    )
    wanted = list({*runs.values(), *(key for keys in full_names.values() for key in keys)})
    known = {
        key: entity
        for start in range(0, len(wanted), NAMES_PER_QUERY)
        for entity in entities.named(wanted[start : start + NAMES_PER_QUERY])
        for key in entity.keys
    }
    for first_name, keys in full_names.items():
        if len(meant := keys & known.keys()) == 1:
            known.setdefault(first_name, known[meant.pop()])
    namings: list[Naming] = []
    for (start, end), key in runs.items():
        if key in known and not (namings and start < namings[-1].end):
            namings.append(Naming(start, end, known[key]))
    return namings


def _runs(text: str) -> Iterator[tuple[int, int]]:
    """Every few adjoining words, the longest run first at each place."""
    words = list(_WORD.finditer(text))
    for place, first in enumerate(words):
        ends = [first.end()]
        for word in words[place + 1 : place + (LONGEST_CJK_NAME if first[1] else LONGEST_NAME_WORDS)]:
            if text[ends[-1] : word.start()] not in ("", " ", "-", ".", "_"):
                break
            ends.append(word.end())
        if first[0].casefold() != "the":
            yield from ((first.start(), end) for end in reversed(ends))


def _people_by_first_name(connection: Connection, written: set[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for name in connection.scalars(select(people.c.name).where(people.c.name.contains(" "))):
        if (first_name := name_key(name.partition(" ")[0])) in written:
            found[first_name].add(name_key(name))
    return found
