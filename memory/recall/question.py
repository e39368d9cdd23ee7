"""What is asked, and what comes back."""

from dataclasses import dataclass
from datetime import datetime

from memory.diary.reads import Message
from memory.facts.reads import Fact

MAX_QUESTION_CHARS = 2000


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    as_of: datetime | None = None  # what held then
    earlier: tuple[str, ...] = ()  # the thread's previous messages, oldest first, for a follow-up


@dataclass(frozen=True, slots=True)
class Hit:
    message: Message
    is_outdated: bool = False  # it stated a fact that no longer holds


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    count: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Recollection:
    facts: tuple[Fact, ...]  # current ones, the answer first
    replaced: tuple[Fact, ...]  # by the first, newest first
    disputes: tuple[Fact, ...]  # with the first
    quotation: Hit | None  # the answer, where no fact is
    pending: tuple[Message, ...]  # newer messages on the subject that have not been read for facts yet
    hits: tuple[Hit, ...]  # the best messages, even when nothing was found
    stages: tuple[Stage, ...]
    exchange: tuple[Message, ...] = ()  # the quotation with its question or reply, in the order said
    reasons: tuple[Message, ...] = ()  # said beside the answer, for a question that asks why
    runner_up: Fact | Message | None = None  # where the call was close
    confidence: float = 0  # that something answers the question
    is_listing: bool = False  # the question named a time or a person but no subject, so no fact leads

    @property
    def found(self) -> bool:
        return bool(self.facts or self.quotation)
