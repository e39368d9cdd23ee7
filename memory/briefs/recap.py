"""Gathers what happened in a meeting or a period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from sqlalchemy import ColumnElement, Connection, func, select

from memory.access.tables import channels
from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.briefs.concerns import Concern, Interests
from memory.briefs.meetings import speakers_of
from memory.briefs.phrases import sentences_of
from memory.briefs.questions import OpenQuestion, open_questions
from memory.briefs.scope import Scope
from memory.briefs.search import is_untrue
from memory.briefs.todo import by_urgency
from memory.briefs.topics import Topic, longest_topics
from memory.consolidation.interface import LOCAL_PREFIX
from memory.consolidation.local.clauses import content_words
from memory.db.columns import among
from memory.diary.reads import Message, list_messages
from memory.diary.tables import WindowState, messages, windows
from memory.facts.reads import Fact, get_facts
from memory.facts.tables import fact_source_links
from memory.facts.vocabulary import Kind, Role, Status

MAX_MESSAGES = 3000
MAX_FACTS = 400
CLEARLY_HEARD = 0.38


@dataclass(frozen=True, slots=True)
class Gaps:
    """What a recap could not cover."""

    pending: int
    failed: int
    unread: int  # older messages, past the limit, that were not searched for questions, names and topics
    facts_left_out: int
    paused: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Recap:
    scope: Scope
    places: tuple[str, ...]  # the channels asked for, if any were
    message_count: int
    speakers: tuple[str, ...]  # of a meeting
    concerns: list[Concern]
    decisions: list[Fact]  # constraints too; the weightiest first
    actions: list[Fact]  # open ones first, by due date
    learned: list[Fact]
    linked: Mapping[int, Fact]  # what those replaced, dispute or were replaced by
    questions: list[OpenQuestion]
    topics: list[Topic]
    gaps: Gaps
    quotable: list[Message]  # what was said, less noise and whatever is outdated or false

    def topic_of(self, message: Message, quote: str) -> Topic | None:
        """What a meeting was on, when this was said in it."""
        place = (message.said_at, message.id, max(message.text.find(quote), 0))
        begun = [one for one in self.topics if (one.opening.said_at, one.opening.id, one.opens_at) <= place]
        is_in_it = self.scope.meeting and message.meeting == self.scope.meeting.title
        return begun[-1] if begun and is_in_it else None

    @property
    def is_quiet(self) -> bool:
        return not any(
            [self.concerns, self.decisions, self.actions, self.learned, self.questions, self.topics]
        )


def gather_recap(memory: Memory, viewer: Viewer, scope: Scope) -> Recap:
    with memory.store.read() as connection:
        covered = scope.covers(connection, viewer)
        said = list_messages(connection, viewer, covered, MAX_MESSAGES)
        found, left_out = _facts_from(connection, viewer, covered)
        news = _worth_telling(found)
        linked = get_facts(connection, viewer, {other for fact in news for other in _neighbours(fact)})
        cited = {item.message.id for fact in found for item in fact.evidence}
        untrue = {item.message.id for fact in found if is_untrue(fact) for item in fact.evidence}
        quotable = [one for one in said if not (one.is_noise or one.id in untrue)]
        concerns = []
        if viewer.person_id and said:
            interests = Interests(connection, memory, viewer, viewer.person_id)
            concerns = interests.concerns(news, linked, [one for one in said if one.id not in cited])
        count, gaps = _coverage(connection, viewer, scope, said, left_out)
        asked_for = among(channels.c.id, (scope.channel_ids or frozenset()) & viewer.channel_ids)
        places = tuple(connection.scalars(select(channels.c.name).where(asked_for).distinct()))
        speakers = tuple(speakers_of(connection, scope.meeting)) if scope.meeting else ()
        questions = open_questions(connection, viewer, said, cited)
    return Recap(
        scope=scope,
        places=places,
        message_count=count,
        speakers=speakers,
        concerns=concerns,
        decisions=[fact for fact in news if fact.kind in (Kind.DECISION, Kind.CONSTRAINT)],
        actions=sorted((fact for fact in news if fact.kind is Kind.COMMITMENT), key=by_urgency),
        learned=[fact for fact in news if fact.kind in (Kind.INSIGHT, Kind.FACT)],
        linked=linked,
        questions=questions,
        topics=_topics(scope, quotable, news, questions),
        gaps=gaps,
        quotable=quotable,
    )


def _topics(
    scope: Scope, quotable: Sequence[Message], news: Sequence[Fact], questions: Sequence[OpenQuestion]
) -> list[Topic]:
    if not scope.meeting:
        return longest_topics(quotable)
    from memory.briefs.agenda import agenda_of  # the local model is slow to import

    told = [(one.message.id, one.quote) for one in questions]
    for fact in filterfalse(is_doubtful, news):
        stated = content_words(fact.statement)
        for item in fact.evidence:
            # A supporting sentence is told only if the statement has taken it in.
            said = sentences_of(item.quote)
            told += [
                (item.message.id, one)
                for one in said
                if item.role is Role.REPEATS or _is_mostly_in(one, stated)
            ]
    return agenda_of(quotable, told)


def _is_mostly_in(sentence: str, words: set[str]) -> bool:
    own = content_words(sentence)
    return 2 * len(own & words) > len(own)


def _facts_from(
    connection: Connection, viewer: Viewer, covered: ColumnElement[bool]
) -> tuple[list[Fact], int]:
    """By their evidence, so that a fact said again, or reported done, is news too."""
    stated = select(fact_source_links.c.fact_id).join(messages).where(covered)
    stated = stated.where(fact_source_links.c.role != Role.SUPPORTS).group_by(fact_source_links.c.fact_id)
    newest_first = stated.order_by(func.max(messages.c.said_at).desc(), fact_source_links.c.fact_id)
    ids = connection.scalars(newest_first).all()
    found = get_facts(connection, viewer, ids[:MAX_FACTS])
    roots = {fact.standing.folded_into for fact in found.values()} - found.keys()
    found |= get_facts(connection, viewer, filter(None, roots))
    return [fact for fact in found.values() if not fact.standing.folded_into], len(ids[MAX_FACTS:])


def _worth_telling(found: Sequence[Fact]) -> list[Fact]:
    """What was replaced within the period appears only under what replaced it."""
    ids = {fact.id for fact in found}
    told = [
        fact
        for fact in found
        if fact.status is Status.ACTIVE or (fact.status is Status.ARCHIVED and fact.standing.head not in ids)
    ]
    # Overturning what the reader knew matters most. Changing course within the period does not.
    overturning = {fact.id for fact in told if not ids.issuperset(fact.standing.replaces)}
    return sorted(told, key=lambda f: (f.status is not Status.ACTIVE, f.id not in overturning, -_weight(f)))


def is_doubtful(fact: Fact) -> bool:
    """The local model heard it in a meeting, and was not sure."""
    is_heard = bool(fact.evidence[0].message.meeting) and fact.extractor.startswith(LOCAL_PREFIX)
    return is_heard and fact.confidence < CLEARLY_HEARD and not fact.standing.replaces


def _weight(fact: Fact) -> float:
    """A meeting's facts read best in the order said."""
    return -fact.said_at.timestamp() if fact.evidence[0].message.meeting else fact.strength


def _neighbours(fact: Fact) -> list[int]:
    standing = fact.standing
    return [
        id_ for id_ in (*standing.replaces[:1], *standing.disputes, standing.head) if id_ and id_ != fact.id
    ]


def _coverage(
    connection: Connection, viewer: Viewer, scope: Scope, said: Sequence[Message], facts_left_out: int
) -> tuple[int, Gaps]:
    by_state = select(windows.c.state, func.count()).select_from(messages.outerjoin(windows))
    rows = connection.execute(by_state.where(scope.covers(connection, viewer)).group_by(windows.c.state))
    counts: dict[WindowState | None, int] = dict(rows.all())
    here = among(channels.c.id, () if scope.meeting else scope.channels(connection, viewer))
    paused = tuple(connection.scalars(select(channels.c.name).where(here, channels.c.is_paused)))
    total = sum(counts.values())
    waiting, failed = counts.get(WindowState.PENDING, 0), counts.get(WindowState.FAILED, 0)
    return total, Gaps(waiting, failed, total - len(said), facts_left_out, paused)
