"""A person as the record knows them: their account, and the speakers in files who bear their name."""

import re
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection, select

from memory.access.tables import people, workspaces
from memory.briefs.phrases import subjects_of
from memory.db.columns import AnyRow
from memory.diary.events import Platform
from memory.entities.names import name_key

# As in "Ana Ruiz (she/her)" or "Ana | Acme".
_AFFILIATION = re.compile(r"\s*(?:[(\[|（,]| [-–@/] ).*")
_SHORTEST_BARE_NAME = 2


@dataclass(frozen=True, slots=True)
class Identity:
    """It decides what concerns someone, and never what they may read."""

    name: str
    person_ids: frozenset[int]
    spellings: tuple[str, ...]
    pattern: re.Pattern[str]

    def is_named_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))


def identity_of(connection: Connection, person_id: int) -> Identity:
    """A first name counts only if no colleague shares it."""
    everyone = select(people.c.id, people.c.handle, people.c.name, people.c.workspace_id)
    me = connection.execute(everyone.filter_by(id=person_id)).one()
    colleagues = connection.execute(everyone.filter_by(workspace_id=me.workspace_id, is_bot=False))
    first_names = Counter(_first_name(one).casefold() for one in colleagues)
    spellings = [
        me.name,
        me.handle,
        *([_first_name(me)] if first_names[_first_name(me).casefold()] == 1 else []),
    ]
    keys = set(map(name_key, spellings)) - {""}
    speakers = connection.execute(everyone.join(workspaces).where(workspaces.c.platform == Platform.FILES))
    namesakes = {one.id for one in speakers if name_key(_AFFILIATION.sub("", one.name)) in keys}
    return Identity(me.name, frozenset({person_id, *namesakes}), tuple(spellings), _pattern(spellings))


def _first_name(person: AnyRow) -> str:
    return str(person.name).partition(" ")[0]


def _pattern(spellings: list[str]) -> re.Pattern[str]:
    ways = []
    for name in sorted(set(spellings), key=len, reverse=True):
        # "Will" and "May" are everyday words too, so they name someone only after an @.
        is_distinct = " " in name or (len(name) >= _SHORTEST_BARE_NAME and subjects_of(name))
        ways.append(re.escape(name) if is_distinct else f"@{re.escape(name)}")
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(ways)})(?![a-z0-9])", re.IGNORECASE)
