"""Finds the people whom a question may name."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from memory.access.tables import people
from memory.index.terms import CJK, STOP_WORDS

RENAMES_SHOW_AFTER_SECONDS = 60
_NAME_PART = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")


@dataclass(frozen=True, slots=True)
class Naming:
    word: str  # as the question has it
    person_id: int
    is_certain: bool  # "price" may be Mark Price, but is more likely a price


class NameIndex:
    """Everyone's names. The caller must keep only those who speak where the viewer reads."""

    def __init__(self) -> None:
        self._version = (0, 0)
        self._by_part: dict[str, list[tuple[int, list[str], str]]] = {}

    def named_in(self, connection: Connection, text: str) -> list[Naming]:
        self._refresh(connection)
        words = [piece for word in _NAME_PART.findall(text) for piece in _pieces(word)]
        folded = {word.casefold() for word in words}
        namings = []
        for place, word in enumerate(words):
            key, is_capitalised = word.casefold(), place > 0 and word[0].isupper() and word != "I"
            if key in STOP_WORDS and not is_capitalised:
                continue
            for person_id, parts, handle in self._by_part.get(key, ()):
                is_certain = is_capitalised or key == handle or folded.issuperset(parts)
                if is_certain or key == parts[0]:
                    namings.append(Naming(word, person_id, is_certain))
        return namings

    def _refresh(self, connection: Connection) -> None:
        newest = connection.scalar(select(func.max(people.c.id))) or 0
        version = (newest, int(time.monotonic() / RENAMES_SHOW_AFTER_SECONDS))
        if version == self._version:
            return
        by_part = defaultdict(list)
        humans = select(people.c.id, people.c.name, people.c.handle).where(~people.c.is_bot)
        for person_id, name, handle in connection.execute(humans):
            parts = _NAME_PART.findall(name.casefold()) or [handle.casefold()]
            for part in {*parts, handle.casefold()}:
                by_part[part].append((person_id, parts, handle.casefold()))
        self._by_part, self._version = dict(by_part), version


def _pieces(word: str) -> list[str]:
    """Chinese has no spaces, so any two to four characters may be a name."""
    if not re.match(f"[{CJK}]", word):
        return [word]
    return [word[start : start + size] for size in (2, 3, 4) for start in range(len(word) - size + 1)]
