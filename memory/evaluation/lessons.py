"""Makes exercises of a labelled set, and of people's verdicts."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from config.settings import Settings
from memory.access.viewer import Viewer
from memory.consolidation.interface import Claim, Comparison, Window
from memory.consolidation.llm.excerpts import Excerpt, pack
from memory.consolidation.loading import is_promising, load_windows
from memory.consolidation.related import stored_claims
from memory.db.columns import among
from memory.diary.tables import messages, windows
from memory.evaluation.exercises import ConsolidateExercise, Exercise, ExtractExercise
from memory.evaluation.labels import GoldFact, Labels, Trap
from memory.facts.requests import ActorKind, Operation
from memory.facts.tables import fact_evolution_log, fact_links, fact_source_links, facts, reports
from memory.facts.vocabulary import Relation, Role, Status
from memory.llm.access import for_model

MESSAGES_PER_EXERCISE = 30
FACTS_PER_EXERCISE = 12
MAX_VERDICTS = 100  # of each sort, the newest


def from_labels(connection: Connection, settings: Settings, labels: Labels) -> list[Exercise]:
    """The connection is to a scratch store that holds the set's chat."""
    loaded = load_windows(connection, settings, connection.scalars(select(windows.c.id)).all())
    exercises: list[Exercise] = []
    source_ids = _source_ids(connection, loaded)
    for excerpt in pack(list(filter(is_promising, loaded)), MESSAGES_PER_EXERCISE):
        own = {source_ids[line.message.id] for line in excerpt.lines.values() if not line.is_earlier}
        here = Labels(
            facts=[
                fact.model_copy(update={"replaced_by": None}) for fact in labels.facts if fact.evidence & own
            ],
            traps=[trap for trap in labels.traps if trap.messages & own],
        )
        exercises.append(ExtractExercise(excerpt, source_ids, here))
    return [*exercises, *_replacement_exercises(connection, labels)]


def from_verdicts(connection: Connection, settings: Settings, viewer: Viewer) -> list[Exercise]:
    shareable = for_model(connection, viewer)
    return [*_rulings_on_facts(connection, settings, shareable), *_rulings_on_links(connection, shareable)]


def _replacement_exercises(connection: Connection, labels: Labels) -> Iterator[ConsolidateExercise]:
    """Each holds whole chains, so that no replacement is both learnt from and held back."""
    said = {row.source_id: row for row in connection.execute(select(messages))}
    claims = {}
    for number, fact in enumerate(labels.facts, 1):
        first = min((said[source_id] for source_id in fact.evidence), key=lambda row: row.said_at)
        claims[fact.id] = Claim(-number, first.channel_id, fact.statement, fact.kind, first.said_at, 0, ())
    chains: dict[str, list[GoldFact]] = {}
    for fact in labels.facts:
        chains.setdefault([fact, *labels.successors(fact)][-1].id, []).append(fact)
    groups: list[list[GoldFact]] = [[]]
    for chain in chains.values():
        if len(groups[-1]) >= FACTS_PER_EXERCISE:
            groups.append([])
        groups[-1] += chain
    for group in (group for group in groups if len(group) > 1):
        listed = sorted((claims[fact.id] for fact in group), key=lambda claim: claim.said_at)
        yield ConsolidateExercise(
            [Comparison(claim, tuple(listed[:place])) for place, claim in enumerate(listed)],
            frozenset((claims[f.replaced_by].id, claims[f.id].id) for f in group if f.replaced_by),
            frozenset((claims[heir.id].id, claims[f.id].id) for f in group for heir in labels.successors(f)),
        )


def _rulings_on_facts(
    connection: Connection, settings: Settings, viewer: Viewer
) -> Iterator[ExtractExercise]:
    """An invalidated fact should not be found. One that was misread, or upheld against a report, should."""
    upheld = facts.c.id.in_(select(reports.c.fact_id).where(reports.c.is_closed)) & facts.c.verdict.is_(None)
    ruled = connection.execute(
        select(facts.c.id, facts.c.status, facts.c.is_misread, messages.c.window_id, messages.c.source_id)
        .select_from(
            facts.join(fact_source_links).join(messages, messages.c.id == fact_source_links.c.message_id)
        )
        .where(viewer.reads(facts.c.channel_id), fact_source_links.c.role == Role.STATES)
        .where(facts.c.status != Status.WITHDRAWN, facts.c.extractor != ActorKind.PERSON.value)
        .where((facts.c.verdict == Status.INVALIDATED) | upheld)
        .order_by(facts.c.id.desc())
        .limit(MAX_VERDICTS)
    ).all()
    for row in ruled:
        if row.status is Status.INVALIDATED and not row.is_misread:
            labels = Labels(facts=[], traps=[Trap(messages=frozenset({row.source_id}), why="ruled wrong")])
        else:
            wanted = GoldFact(id="1", statement="what this chat settles", evidence=frozenset({row.source_id}))
            labels = Labels(facts=[wanted])
        loaded = load_windows(connection, settings, [row.window_id])
        yield ExtractExercise(Excerpt(loaded), _source_ids(connection, loaded), labels, is_verdict=True)


def _rulings_on_links(connection: Connection, viewer: Viewer) -> Iterator[ConsolidateExercise]:
    """A dispute ruled as a replacement is one. A link that a person severed is none."""
    log = fact_evolution_log.c
    by_people = select(log.fact_id).where(
        log.actor == ActorKind.PERSON, log.operation == Operation.LINK_FACTS
    )
    readable = select(facts.c.id).where(viewer.reads(facts.c.channel_id))
    links = connection.execute(
        select(fact_links)
        .where(fact_links.c.source_id.in_(by_people))
        .where(fact_links.c.source_id.in_(readable), fact_links.c.target_id.in_(readable))
        .where(fact_links.c.relation.in_([Relation.REPLACES, Relation.CONFLICTS_WITH]))
        .order_by(fact_links.c.source_id.desc())
        .limit(MAX_VERDICTS)
    ).all()
    standing = {frozenset(link[:2]) for link in links if not link.is_severed}
    claims = stored_claims(connection, {fact_id for link in links for fact_id in link[:2]})
    for link in links:
        was_turned_round = link.is_severed and frozenset(link[:2]) in standing
        if link.source_id in claims and link.target_id in claims and not was_turned_round:
            pairs = frozenset(() if link.is_severed else [(link.source_id, link.target_id)])
            comparison = Comparison(claims[link.source_id], (claims[link.target_id],))
            yield ConsolidateExercise([comparison], pairs, pairs, is_verdict=True)


def _source_ids(connection: Connection, loaded: Sequence[Window]) -> dict[int, str]:
    shown = among(messages.c.id, {message.id for window in loaded for message in window.messages})
    return {row.id: row.source_id for row in connection.execute(select(messages).where(shown))}
