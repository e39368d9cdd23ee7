"""Has the LLM go over what the local model made. Facts keep their ids and words, and verdicts stand."""

import logging
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, select

from memory.access.tables import channels
from memory.bootstrap import Memory
from memory.consolidation.interface import LLM_PREFIX, Claim, Comparison, Judgement
from memory.consolidation.related import find_related, linkable_channels, stored_claims
from memory.db.columns import among
from memory.diary.tables import WindowState, windows
from memory.errors import RefusedChangeError
from memory.facts.apply import apply_requests
from memory.facts.requests import Actor, ActorKind, LinkFacts
from memory.facts.tables import facts
from memory.facts.vocabulary import Relation, Status

FACTS_PER_STEP = 160

logger = logging.getLogger(__name__)


def read_by_others(channel_ids: Collection[int], current: str | None = None) -> ColumnElement[bool]:
    """The windows that the local model read or, given the current extractor's name, that any other did."""
    by_other = windows.c.extractor != current if current else ~windows.c.extractor.startswith(LLM_PREFIX)
    return (windows.c.state == WindowState.DONE) & among(windows.c.channel_id, channel_ids) & by_other


def relink(memory: Memory, channel_ids: Collection[int]) -> None:
    """A fact found again skips Consolidate, so the links that the local model missed are looked for here."""
    with memory.store.read() as connection:
        local = connection.execute(
            select(facts.c.id, channels.c.workspace_id)
            .join(channels)
            .where(
                among(facts.c.channel_id, channel_ids), facts.c.status == Status.ACTIVE, ~facts.c.is_doubted
            )
            .where(~facts.c.extractor.startswith(LLM_PREFIX), facts.c.extractor != ActorKind.PERSON.value)
            .order_by(facts.c.said_at, facts.c.id)
        ).all()
    for workspace_id in {row.workspace_id for row in local}:
        fact_ids = [row.id for row in local if row.workspace_id == workspace_id]
        for start in range(0, len(fact_ids), FACTS_PER_STEP):
            _relink(memory, workspace_id, fact_ids[start : start + FACTS_PER_STEP])


def _relink(memory: Memory, workspace_id: int, fact_ids: Sequence[int]) -> None:
    extractor = memory.extractor()
    comparisons = _comparisons(memory, workspace_id, fact_ids)
    claims = {claim.id: claim for one in comparisons for claim in (one.candidate, *one.related)}
    judgements = extractor.consolidate(comparisons)
    with memory.store.write() as connection:
        ruled_on = _ruled_on(connection, claims)
        for judgement in judgements:
            if {judgement.candidate_id, judgement.related_id} & ruled_on:
                continue
            try:
                apply_requests(
                    connection, Actor(ActorKind.MODEL, name=extractor.name), [_link(judgement, claims)]
                )
            except RefusedChangeError as error:
                logger.warning("Refused a link from fact %d: %s", judgement.candidate_id, error)


def _comparisons(memory: Memory, workspace_id: int, fact_ids: Sequence[int]) -> list[Comparison]:
    with memory.store.read() as connection:
        shareable = linkable_channels(connection, workspace_id, for_remote_model=True)
        stored = stored_claims(connection, fact_ids)
    claims = [stored[one] for one in fact_ids if one in stored and stored[one].channel_id in shareable]
    if not claims:
        return []
    vectors = memory.embed([claim.statement for claim in claims])
    with memory.store.read() as connection:
        return find_related(connection, memory.fact_index, shareable, claims, vectors)


def _ruled_on(connection: Connection, fact_ids: Collection[int]) -> set[int]:
    """With those that wait for a ruling, since junk must replace nothing."""
    judged = facts.c.verdict.is_not(None) | facts.c.is_doubted
    return set(connection.scalars(select(facts.c.id).where(among(facts.c.id, fact_ids), judged)))


def _link(judgement: Judgement, claims: dict[int, Claim]) -> LinkFacts:
    ends = [judgement.candidate_id, judgement.related_id]
    if judgement.relation is Relation.REPLACES:
        ends.sort(key=lambda fact_id: (claims[fact_id].said_at, fact_id), reverse=True)
    return LinkFacts(ends[0], judgement.relation, ends[1])
