"""Retrieve: a bounded number of claims on each candidate's subject, invalidated ones too."""

from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import Connection, select

from memory.access.tables import channels, workspaces
from memory.consolidation.interface import Claim, Comparison
from memory.db.columns import among
from memory.diary.events import Platform
from memory.diary.tables import meetings
from memory.facts.tables import facts, wordings
from memory.index.bm25 import Bm25, best
from memory.index.embedder import Vectors, unit
from memory.index.entries import founding_quotes
from memory.index.resident import ResidentIndex
from memory.index.terms import terms_of

RELATED_CLAIMS = 8
SHARED_WORDS_WEIGHT = 0.6


def linkable_channels(connection: Connection, workspace_id: int, *, for_remote_model: bool) -> frozenset[int]:
    """Nothing crosses between workspaces. Files belong to none, so a meeting can overturn a chat."""
    query = select(channels.c.id).join(workspaces)
    if connection.scalar(select(workspaces.c.platform).filter_by(id=workspace_id)) is not Platform.FILES:
        query = query.where((workspaces.c.id == workspace_id) | (workspaces.c.platform == Platform.FILES))
    return frozenset(
        connection.scalars(query.where(~channels.c.is_local_only) if for_remote_model else query)
    )


def find_related(
    connection: Connection,
    fact_index: ResidentIndex,
    channel_ids: Collection[int],
    candidates: Sequence[Claim],
    vectors: Vectors,
) -> list[Comparison]:
    """Each candidate is compared with stored facts and with the candidates before it."""
    terms = [set(terms_of(" ".join([claim.statement, *claim.quotes])).tolist()) for claim in candidates]
    mutual = unit(vectors) @ unit(vectors).T
    nearest: list[list[int]] = []
    with fact_index.current(connection) as index:
        mask = index.within(channel_ids)
        bm25, stored = Bm25(index, mask), np.flatnonzero(mask)
        matches = {term: bm25.match(term) for term in set().union(*terms)}
        for position, own_terms in enumerate(terms):
            weight = SHARED_WORDS_WEIGHT / (sum(matches[term].rarity for term in own_terms) or 1)
            scores = index.cosines(vectors[position])
            for term in own_terms:
                scores[matches[term].rows] += weight * matches[term].rarity
            ranked = [
                (float(scores[r]), int(index.ids[r])) for r in stored[best(scores[stored], RELATED_CLAIMS)]
            ]
            for earlier in range(position):
                shared = sum(matches[term].rarity for term in own_terms & terms[earlier])
                ranked.append((float(mutual[position, earlier]) + weight * shared, candidates[earlier].id))
            nearest.append([claim_id for _, claim_id in sorted(ranked, reverse=True)[:RELATED_CLAIMS]])
    claims = {claim.id: claim for claim in candidates}
    claims |= stored_claims(connection, {claim_id for ids in nearest for claim_id in ids if claim_id > 0})
    return [
        Comparison(candidate, tuple(claims[claim_id] for claim_id in ids if claim_id in claims))
        for candidate, ids in zip(candidates, nearest, strict=True)
    ]


def stored_claims(connection: Connection, fact_ids: Collection[int]) -> dict[int, Claim]:
    quotes = founding_quotes(connection, fact_ids)
    recording = select(meetings).where(
        meetings.c.channel_id == facts.c.channel_id, meetings.c.held_from.is_(None)
    )
    rows = connection.execute(
        select(facts, wordings.c.text, recording.exists().label("is_spoken"))
        .join(wordings, wordings.c.id == facts.c.statement_id)
        .where(among(facts.c.id, fact_ids), wordings.c.text.is_not(None))
    )
    return {
        row.id: Claim(
            row.id,
            row.channel_id,
            row.text,
            row.kind,
            row.said_at,
            row.author_id,
            tuple(quotes[row.id]),
            row.owner_id,
            is_spoken=row.is_spoken,
        )
        for row in rows
    }
