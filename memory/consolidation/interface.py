"""What Extract and Consolidate take and give, whether the local model or an LLM does them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from memory.errors import ModelError
from memory.facts.vocabulary import Kind, Mention, Quote, Relation

LLM_PREFIX = "llm-"  # of an extractor's name

LOCAL_PREFIX = "local-"  # of the local extractor's name, in any version


@dataclass(frozen=True, slots=True)
class Teammate:
    id: int
    handle: str
    name: str


@dataclass(frozen=True, slots=True)
class WindowMessage:
    id: int
    author: Teammate
    said_at: datetime  # in the author's time zone, so that "by Friday" resolves as they meant it
    text: str
    reactions: tuple[str, ...] = ()  # from people other than the author, as the platform names them
    is_automatic: bool = False  # bots and notices are never evidence
    is_context: bool = False  # belongs to an earlier window
    reply_to: int | None = None
    is_aside: bool = False  # typed in a call's chat while others spoke


@dataclass(frozen=True, slots=True)
class Window:
    """One thread, or one burst in a channel, oldest message first."""

    id: int
    channel_id: int
    channel: str
    messages: tuple[WindowMessage, ...]
    teammates: tuple[Teammate, ...] = ()  # whoever speaks or is named here: the possible owners
    is_thread: bool = False
    is_meeting: bool = False
    chair_id: int | None = None  # of the whole recording


@dataclass(frozen=True, slots=True)
class Candidate:
    """A fact as proposed. Its statement may use words of its evidence only, so that erasure finds it."""

    statement: str
    kind: Kind
    evidence: tuple[Quote, ...]  # the message that states it comes first
    confidence: float
    owner_id: int | None = None
    due: date | None = None
    mentions: tuple[Mention, ...] = ()  # where an extractor gives none, the names are looked for
    is_tentative: bool = False  # kept only if it repeats, replaces or fulfils another claim


@dataclass(frozen=True, slots=True)
class Claim:
    """A stored fact (positive id) or a candidate (negative id), as Consolidate sees it."""

    id: int
    channel_id: int
    statement: str
    kind: Kind
    said_at: datetime
    author_id: int
    quotes: tuple[str, ...]  # of the founding evidence, the stating message first
    owner_id: int | None = None
    is_tentative: bool = False
    is_spoken: bool = False  # in a recording


@dataclass(frozen=True, slots=True)
class Comparison:
    candidate: Claim
    related: tuple[Claim, ...]  # nearest first; older and newer ones alike


@dataclass(frozen=True, slots=True)
class Judgement:
    """How a candidate bears on a related claim.

    For REPLACES and FULFILS the code takes the direction from the times said. A replacement that is not
    clear, meaning right 19 times in 20, must be given as CONFLICTS_WITH.
    """

    candidate_id: int
    related_id: int
    relation: Relation
    confidence: float


class Extractor(Protocol):
    @property
    def name(self) -> str:
        """Recorded on each fact: the model and its weights' or prompt's version."""

    @property
    def is_remote(self) -> bool:
        """Whether text leaves the machine."""

    def extract(self, windows: Sequence[Window]) -> list[list[Candidate] | ModelError]:
        """One result for each window. Windows of different channels must never be read together."""

    def consolidate(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        """Unrelated pairs get no judgement. Raises ModelError."""


def is_llm(extractor_name: str | None) -> bool:
    return (extractor_name or "").startswith(LLM_PREFIX)
