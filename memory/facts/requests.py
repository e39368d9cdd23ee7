"""Memory Change Requests: the only way that a fact changes."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import ClassVar

from memory.facts.vocabulary import Kind, Mention, Quote, Relation


class Operation(StrEnum):
    CREATE_FACT = "CREATE_FACT"
    UPDATE_STRENGTH = "UPDATE_STRENGTH"
    ARCHIVE_FACT = "ARCHIVE_FACT"
    INVALIDATE_FACT = "INVALIDATE_FACT"
    REACTIVATE_FACT = "REACTIVATE_FACT"
    LINK_FACTS = "LINK_FACTS"
    WITHDRAW_FACT = "WITHDRAW_FACT"
    CORRECT_STATEMENT_TYPO = "CORRECT_STATEMENT_TYPO"


class ActorKind(StrEnum):
    PERSON = "person"
    MODEL = "model"
    SYSTEM = "system"


@dataclass(frozen=True, slots=True)
class Actor:
    kind: ActorKind
    person_id: int | None = None  # none for the operator
    name: str | None = None  # a model and its version


SYSTEM = Actor(ActorKind.SYSTEM)


@dataclass(frozen=True, slots=True)
class CreateFact:
    operation: ClassVar = Operation.CREATE_FACT
    statement: str
    kind: Kind
    evidence: tuple[Quote, ...]  # the message that states it comes first
    confidence: float = 1.0
    owner_id: int | None = None
    due: date | None = None
    said_at: datetime | None = None  # only a person's correction of an old fact sets this
    alias: int | None = None  # a negative id by which later requests in the same set can name this fact
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True, slots=True)
class FactRequest:
    operation: ClassVar[Operation]
    fact_id: int


@dataclass(frozen=True, slots=True)
class UpdateStrength(FactRequest):
    """Said again, or doubted. Strength is worked out afresh from the evidence, so each piece counts once."""

    operation: ClassVar = Operation.UPDATE_STRENGTH
    evidence: tuple[Quote, ...] = ()
    is_doubted: bool | None = None


@dataclass(frozen=True, slots=True)
class ArchiveFact(FactRequest):
    operation: ClassVar = Operation.ARCHIVE_FACT
    reason: str = ""


@dataclass(frozen=True, slots=True)
class InvalidateFact(FactRequest):
    operation: ClassVar = Operation.INVALIDATE_FACT
    reason: str
    is_misread: bool = False  # the quoted words are right, and may still serve as an answer


@dataclass(frozen=True, slots=True)
class ReactivateFact(FactRequest):
    operation: ClassVar = Operation.REACTIVATE_FACT
    reason: str = ""


@dataclass(frozen=True, slots=True)
class LinkFacts(FactRequest):
    """Two facts have at most one link. Only a person may change or sever it."""

    operation: ClassVar = Operation.LINK_FACTS
    relation: Relation
    target_id: int
    sever: bool = False


@dataclass(frozen=True, slots=True)
class WithdrawFact(FactRequest):
    operation: ClassVar = Operation.WITHDRAW_FACT
    is_rewritten: bool = (
        False  # withdrawn already; its messages now say something else, which no ruling covers
    )


@dataclass(frozen=True, slots=True)
class CorrectStatementTypo(FactRequest):
    operation: ClassVar = Operation.CORRECT_STATEMENT_TYPO
    statement: str


Request = (
    CreateFact
    | UpdateStrength
    | ArchiveFact
    | InvalidateFact
    | ReactivateFact
    | LinkFacts
    | WithdrawFact
    | CorrectStatementTypo
)
