"""The absent attendee: works out which news touches someone, and why."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, select

from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.briefs.follows import followed_by
from memory.briefs.identity import Identity, identity_of
from memory.briefs.ownership import stakes_in
from memory.briefs.phrases import phrases_of, sentences_of, subjects_of
from memory.briefs.search import remarks_with
from memory.db.columns import among
from memory.diary.reads import Message
from memory.entities.about import facts_about
from memory.entities.names import name_key
from memory.entities.reads import Entities
from memory.entities.tables import EditKind, mentions
from memory.facts.reads import Fact, list_facts
from memory.facts.tables import facts
from memory.facts.vocabulary import MAX_STATEMENT_CHARS, Status
from memory.index.terms import stems_of

OWN_FACTS_READ = 200
MAX_OWNED = 8
MAX_MESSAGES = 20

_RELIES_ON = re.compile(
    r"^(?P<user>.+?)(?:\b(?:reads|uses|calls|queries|needs|writes to|(?:depends|relies|runs) on)\b"
    r"|读取|依赖|调用)(?P<used>[^?？,，]+)(?:[,，][^?？]*)?$",
    re.IGNORECASE,
)


class Why(StrEnum):
    """The most pressing first."""

    ASSIGNED = "assigned"
    OVERTURNED = "overturned"  # it replaces or disputes what they said
    OWNED = "owned"
    NEARBY = "nearby"  # it touches something that what they own depends on
    NAMED = "named"
    FOLLOWED = "followed"


@dataclass(frozen=True, slots=True)
class Reason:
    why: Why
    subject: str = ""
    basis: Fact | Message | None = None  # what makes the connection


@dataclass(frozen=True, slots=True)
class Concern:
    about: Fact | Message
    reason: Reason


@dataclass(frozen=True, slots=True)
class _Interest:
    stems: frozenset[str]
    reason: Reason


class Interests:
    """What one person owns, follows and is called."""

    def __init__(self, connection: Connection, memory: Memory, viewer: Viewer, person_id: int) -> None:
        self._me = identity_of(connection, person_id)
        entities = Entities(connection, viewer, memory.settings.entities)
        self._interests = []
        for subject, basis in list(_owned(connection, viewer, entities, self._me).items())[:MAX_OWNED]:
            self._interests.append(_interest(subject, Reason(Why.OWNED, subject, basis)))
            self._interests += _dependencies(connection, memory, viewer, entities, subject)
        self._topics = [
            _interest(spelling, Reason(Why.FOLLOWED, topic))
            for topic in followed_by(connection, person_id).values()
            for spelling in [topic, *(n for one in entities.named([topic]) for n in (one.name, *one.aliases))]
        ]

    def concerns(
        self, news: Sequence[Fact], linked: Mapping[int, Fact], said: Sequence[Message]
    ) -> list[Concern]:
        """`said` are the messages that no fact speaks for."""
        found = [
            Concern(fact, reason)
            for fact in news
            if (reason := min(self._reasons(fact, linked), key=_urgency, default=None))
        ]
        found.sort(key=lambda concern: _urgency(concern.reason))
        return found + self._in_messages(said, {concern.reason.subject for concern in found})

    def _reasons(self, fact: Fact, linked: Mapping[int, Fact]) -> Iterator[Reason]:
        mine = self._me.person_ids
        if fact.owner_id in mine and not fact.completion:
            yield Reason(Why.ASSIGNED)
        if fact.author_id in mine:
            return
        for old in filter(None, map(linked.get, (*fact.standing.replaces, *fact.standing.disputes))):
            if old.author_id in mine or old.owner_id in mine:
                yield Reason(Why.OVERTURNED, basis=old)
        text = " ".join([fact.statement, *(item.quote for item in fact.evidence[:1])])
        if self._me.is_named_in(text):
            yield Reason(Why.NAMED)
        itself = [fact, *(item.message for item in fact.evidence)]
        yield from (
            one for one in _touched([*self._interests, *self._topics], text) if one.basis not in itself
        )

    def _in_messages(self, said: Sequence[Message], covered: set[str]) -> list[Concern]:
        """The newest first. A subject that no fact touched gets its latest message."""
        found = []
        topics = [one for one in (*self._interests, *self._topics) if one.reason.subject not in covered]
        spoke_in: set[int | None] = set()
        for message in reversed(said):
            if message.author_id in self._me.person_ids:
                spoke_in.add(message.window_id)
            elif message.is_noise or message.window_id in spoke_in:
                continue
            elif self._me.is_named_in(message.text):
                found.append(Concern(message, Reason(Why.NAMED)))
            elif touched := _touched(topics, message.text):
                found.append(Concern(message, touched[0]))
                topics = [other for other in topics if other.reason.subject != touched[0].subject]
        return found[:MAX_MESSAGES]


def _urgency(reason: Reason) -> int:
    return list(Why).index(reason.why)


def _touched(interests: Sequence[_Interest], text: str) -> list[Reason]:
    stems = set(stems_of(text)) if interests else set()
    return [interest.reason for interest in interests if interest.stems and interest.stems <= stems]


def _interest(subject: str, reason: Reason) -> _Interest:
    return _Interest(frozenset(stems_of(subject)), reason)


def _owned(
    connection: Connection, viewer: Viewer, entities: Entities, me: Identity
) -> dict[str, Fact | None]:
    """By the facts, newest first, and by the owner on an entity's card."""
    naming = select(mentions.c.fact_id).where(mentions.c.key.in_(set(map(name_key, me.spellings))))
    theirs = facts.c.id.in_(naming) | among(facts.c.author_id, me.person_ids)
    owned: dict[str, Fact | None] = {
        stake.subject: fact
        for fact in reversed(list_facts(connection, viewer, theirs, OWN_FACTS_READ))
        if fact.status is Status.ACTIVE
        for stake in stakes_in(fact.statement, fact.author)
        if stake.is_owner and me.is_named_in(f"@{stake.holder}") and subjects_of(stake.subject)
    }
    carded = entities.named(edit.key for edit in entities.edits if edit.kind is EditKind.SET_FIELD)
    return {one.name: None for one in carded if me.is_named_in(one.fields.get("owner", ""))} | owned


def _dependencies(
    connection: Connection, memory: Memory, viewer: Viewer, entities: Entities, subject: str
) -> Iterator[_Interest]:
    """From "billing reads the orders table": the orders table. One shared word would be chance."""
    own = subjects_of(subject) or set(stems_of(subject))
    known = facts_about(connection, memory.fact_index, viewer, entities, subject)
    links: list[tuple[Fact | Message, str]] = [(f, f.statement) for f in known if f.status is Status.ACTIVE]
    for message in remarks_with(connection, memory.message_index, viewer, [own] if own else []):
        clauses = (
            _RELIES_ON.search(sentence) for sentence in sentences_of(message.text[:MAX_STATEMENT_CHARS])
        )
        links += [(message, m["used"]) for m in clauses if m and own <= set(stems_of(m["user"]))]
    for basis, text in links:
        for phrase in phrases_of(text):
            if len(phrase.stems) == 2 and own.isdisjoint(phrase.stems):
                yield _interest(phrase.text, Reason(Why.NEARBY, subject, basis))
