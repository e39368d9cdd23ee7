"""The words in which facts are described."""

from dataclasses import dataclass
from enum import StrEnum

from memory.errors import BadInputError

MAX_STATEMENT_CHARS = 1000


class Kind(StrEnum):
    DECISION = "decision"
    CONSTRAINT = "constraint"
    COMMITMENT = "commitment"
    INSIGHT = "insight"
    FACT = "fact"


class Status(StrEnum):
    ACTIVE = "active"
    ARCHIVED = "archived"
    INVALIDATED = "invalidated"
    WITHDRAWN = "withdrawn"


class Relation(StrEnum):
    """Read from a link's source to its target: "F2 replaces F1"."""

    REPLACES = "replaces"
    CONFLICTS_WITH = "conflicts_with"
    SAME_AS = "same_as"
    BECAUSE_OF = "because_of"
    REQUIRES = "requires"
    FULFILS = "fulfils"


class Role(StrEnum):
    """What a piece of evidence does for its fact."""

    STATES = "states"
    SUPPORTS = "supports"  # the question, proposal, reason or assent
    REPEATS = "repeats"  # came later, so the statement holds none of its words


@dataclass(frozen=True, slots=True)
class Quote:
    message_id: int
    text: str


@dataclass(frozen=True, slots=True)
class Mention:
    """An entity as a statement or its quotes name it."""

    name: str
    kind: str | None = None
    is_person: bool = False


def fact_label(fact_id: int) -> str:
    return f"F{fact_id}"


def parse_fact_label(label: str) -> int:
    digits = label.strip().upper().removeprefix("F")
    if not (digits.isdecimal() and len(digits) < 10):
        raise BadInputError(f"{label[:40]!r} is not a fact id. Ids look like F12.")
    return int(digits)
