"""Reads facts as one viewer may know them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime

from sqlalchemy import ColumnElement, Connection, func, select, true

from memory.access.tables import channels, people
from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.diary.reads import Message, get_messages
from memory.errors import NotFoundError
from memory.facts.chains import Chains, Standing
from memory.facts.tables import fact_links, fact_source_links, facts, wordings
from memory.facts.vocabulary import Kind, Role, Status, fact_label


@dataclass(frozen=True, slots=True)
class Evidence:
    message: Message
    quote: str
    role: Role


@dataclass(frozen=True, slots=True)
class Fact:
    id: int
    channel_id: int
    channel: str
    kind: Kind
    statement: str  # empty once withdrawn
    strength: float
    confidence: float  # its extractor's
    said_at: datetime
    author_id: int
    author: str
    owner_id: int | None
    owner: str | None
    due: date | None
    extractor: str
    is_misread: bool
    is_doubted: bool
    version: int
    standing: Standing
    evidence: tuple[Evidence, ...]  # best first, that of folded restatements included
    completion: Evidence | None  # the message that reported a commitment done

    @property
    def label(self) -> str:
        return fact_label(self.id)

    @property
    def status(self) -> Status:
        return self.standing.status


_owners = people.alias("owners")
_FACTS = (
    select(
        facts.c.id,
        facts.c.channel_id,
        channels.c.name.label("channel"),
        facts.c.kind,
        func.coalesce(wordings.c.text, "").label("statement"),
        facts.c.strength,
        facts.c.confidence,
        facts.c.said_at,
        facts.c.author_id,
        people.c.name.label("author"),
        facts.c.owner_id,
        _owners.c.name.label("owner"),
        facts.c.due,
        facts.c.extractor,
        facts.c.is_misread,
        facts.c.is_doubted,
        facts.c.version,
    )
    .join_from(facts, wordings, wordings.c.id == facts.c.statement_id)
    .join(channels, channels.c.id == facts.c.channel_id)
    .join(people, people.c.id == facts.c.author_id)
    .outerjoin(_owners, _owners.c.id == facts.c.owner_id)
)


def get_facts(
    connection: Connection, viewer: Viewer, ids: Iterable[int], as_of: datetime | None = None
) -> dict[int, Fact]:
    """Those that are hidden from the viewer, or were said after `as_of`, are left out."""
    ids = list(ids)
    return describe_facts(connection, viewer, Chains(connection, viewer.channel_ids, ids, as_of), ids)


def get_fact(connection: Connection, viewer: Viewer, fact_id: int) -> Fact:
    fact = get_facts(connection, viewer, [fact_id]).get(fact_id)
    if fact is None:
        raise NotFoundError(f"There is no fact {fact_label(fact_id)}.")
    return fact


def list_facts(
    connection: Connection,
    viewer: Viewer,
    which: ColumnElement[bool] | None = None,
    limit: int | None = None,
) -> list[Fact]:
    """Oldest first, of any status, without the folded ones. A limit looks at the newest only."""
    query = select(facts.c.id).where(viewer.reads(facts.c.channel_id), true() if which is None else which)
    ids = connection.scalars(query.order_by(facts.c.said_at.desc(), facts.c.id.desc()).limit(limit)).all()
    return [
        fact for fact in get_facts(connection, viewer, ids[::-1]).values() if not fact.standing.folded_into
    ]


def count_facts(connection: Connection, viewer: Viewer) -> dict[Status, int]:
    """Agrees with `list_facts`. Only linked facts can stand otherwise than they are stored."""
    readable = select(facts.c.id, facts.c.status).where(viewer.reads(facts.c.channel_id))
    stored = connection.execute(readable).all()
    linked = connection.scalars(select(fact_links.c.source_id).distinct())
    chains = Chains(connection, viewer.channel_ids, linked)
    counts = dict.fromkeys(Status, 0)
    for fact_id, status in stored:
        if fact_id not in chains.nodes:
            counts[status] += 1
        elif not chains.folded_into(fact_id):
            counts[chains.status(fact_id)] += 1
    return counts


def describe_facts(
    connection: Connection, viewer: Viewer, chains: Chains, ids: Iterable[int]
) -> dict[int, Fact]:
    """For facts whose chains are already loaded. Keeps the order of `ids`."""
    standings = {fact_id: chains.standing(fact_id) for fact_id in ids if fact_id in chains.nodes}
    if not standings:
        return {}
    folded = {other for s in standings.values() for other in (*s.repeats, s.fulfilled_by) if other}
    evidence = _evidence_of(connection, viewer, standings.keys() | folded)
    rows = {row.id: row._asdict() for row in connection.execute(_FACTS.where(among(facts.c.id, standings)))}
    described = {}
    for fact_id, standing in standings.items():
        repeats = [replace(item, role=Role.REPEATS) for other in standing.repeats for item in evidence[other]]
        described[fact_id] = Fact(
            **rows[fact_id],
            standing=standing,
            evidence=(*evidence[fact_id], *repeats),
            completion=next(iter(evidence[standing.fulfilled_by or 0]), None),
        )
    return described


def in_order_said(evidence: Iterable[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda item: (item.message.said_at, item.message.id))


def _evidence_of(
    connection: Connection, viewer: Viewer, fact_ids: Iterable[int]
) -> dict[int, list[Evidence]]:
    links = connection.execute(
        select(fact_source_links, wordings.c.text)
        .join(wordings)
        .where(among(fact_source_links.c.fact_id, fact_ids), wordings.c.text.is_not(None))
        .order_by(fact_source_links.c.quote_id)
    ).all()
    cited = get_messages(connection, viewer, {link.message_id for link in links})
    evidence: dict[int, list[Evidence]] = defaultdict(list)
    for link in links:
        evidence[link.fact_id].append(Evidence(cited[link.message_id], link.text, link.role))
    return evidence
