"""Retrieve, Consolidate and commit, for the candidates of one workspace."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from sqlalchemy import Connection, func, select

from memory.access.tables import channels
from memory.bootstrap import Memory
from memory.consolidation.decide import decide, without_loose_repeats
from memory.consolidation.interface import Comparison, Extractor
from memory.consolidation.proposals import KnownEvidence, Proposal
from memory.consolidation.related import find_related, linkable_channels
from memory.errors import RefusedChangeError
from memory.facts.apply import apply_requests
from memory.facts.requests import Actor, ActorKind, CreateFact
from memory.facts.review import report_if_invalidated
from memory.facts.tables import fact_evolution_log
from memory.facts.vocabulary import Relation
from memory.index.embedder import Vectors, is_remote
from memory.index.embedding import attach_fact_vectors

logger = logging.getLogger(__name__)


class Consolidation:
    def __init__(
        self, memory: Memory, extractor: Extractor, workspace_id: int, proposals: Sequence[Proposal]
    ) -> None:
        self._memory = memory
        self._extractor = extractor
        self._workspace_id = workspace_id
        self.proposals = proposals
        self._vectors = self._embed()
        self._judged: dict[int, dict[int, Relation]] = defaultdict(dict)
        self._compared: set[tuple[int, int]] = set()
        self._channel_ids: frozenset[int] = frozenset()
        self._retrieved_at: int | None = None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """A write transaction in which no related fact has appeared that Consolidate has not seen."""
        with self._memory.store.read() as connection:
            unseen = self._retrieve(connection)
        while True:
            self._judge(unseen)
            with self._memory.store.write() as connection:
                if not (unseen := self._retrieve(connection)):
                    yield connection
                    return

    def apply(self, connection: Connection, actor: Actor, window_ids: Collection[int]) -> dict[int, int]:
        """Applies these windows' candidates. Returns the fact that each claim became, or joined."""
        fact_ids: dict[int, int] = {}
        made_from: dict[int, int] = {}  # each fact's window: one sentence there can settle two things
        vectors: dict[int, Vectors] = {}
        cited = {quote.message_id for proposal in self.proposals for quote in proposal.candidate.evidence}
        in_use = {
            row.message_id for rows in KnownEvidence(connection, cited).by_fact.values() for row in rows
        }
        for proposal, vector in zip(self.proposals, self._vectors, strict=True):
            if proposal.window_id not in window_ids:
                continue
            stating = proposal.candidate.evidence[0].message_id
            # Neighbouring windows overlap in their context, and can both find one fact.
            twins = (
                KnownEvidence(connection, [stating]).facts_for(proposal.candidate)
                if stating in in_use
                else ()
            )
            if any(made_from.get(twin) != proposal.window_id for twin in twins):
                continue
            judged = self._judged[proposal.claim.id].items()
            stored = {
                fact_ids.get(other, other): how for other, how in judged if other > 0 or other in fact_ids
            }
            if actor.kind is ActorKind.PERSON:
                stored = without_loose_repeats(connection, proposal, stored)
            if not (requests := decide(connection, self._channel_ids, proposal, stored)):
                continue
            try:
                fact_id = fact_ids[proposal.claim.id] = apply_requests(connection, actor, requests)[0]
            except RefusedChangeError as error:
                logger.warning("Refused a candidate of window %d: %s", proposal.window_id, error)
                continue
            if Relation.SAME_AS in stored.values():
                report_if_invalidated(connection, self._channel_ids, fact_id)
            made_from[fact_id] = proposal.window_id
            in_use.update(quote.message_id for quote in proposal.candidate.evidence)
            if isinstance(requests[0], CreateFact) and vector.any():
                vectors[fact_id] = vector
        attach_fact_vectors(connection, self._memory.embedder_name, vectors)
        return fact_ids

    def _embed(self) -> Vectors:
        """Statements from local-only channels get no vector from a remote embedder."""
        withheld: set[int] = set()
        if is_remote(self._memory.settings.embed):
            with self._memory.store.read() as connection:
                withheld.update(connection.scalars(select(channels.c.id).where(channels.c.is_local_only)))
        texts = ["" if p.claim.channel_id in withheld else p.claim.statement for p in self.proposals]
        if not any(texts):
            return np.zeros((len(texts), 1), dtype=np.int8)
        embedded = self._memory.embed([text for text in texts if text])
        vectors = np.zeros((len(texts), embedded.shape[1]), dtype=np.int8)
        vectors[[bool(text) for text in texts]] = embedded
        return vectors

    def _retrieve(self, connection: Connection) -> list[Comparison]:
        """The pairs not judged yet. A fact never changes meaning, so a judgement never goes stale."""
        newest_change = connection.scalar(select(func.max(fact_evolution_log.c.id))) or 0
        if newest_change == self._retrieved_at or not self.proposals:
            return []
        self._retrieved_at = newest_change
        self._channel_ids = linkable_channels(connection, self._workspace_id, for_remote_model=False)
        shareable = self._channel_ids
        if self._extractor.is_remote:
            shareable = linkable_channels(connection, self._workspace_id, for_remote_model=True)
        claims = [proposal.claim for proposal in self.proposals]
        unseen = []
        for found in find_related(connection, self._memory.fact_index, shareable, claims, self._vectors):
            if new := tuple(c for c in found.related if (found.candidate.id, c.id) not in self._compared):
                unseen.append(Comparison(found.candidate, new))
        return unseen

    def _judge(self, comparisons: Sequence[Comparison]) -> None:
        offered = {(one.candidate.id, other.id) for one in comparisons for other in one.related}
        candidates = {one.candidate.id for one in comparisons}
        shown = candidates | {other for _, other in offered}  # an LLM sees them in one list
        judgements = self._extractor.consolidate(comparisons) if comparisons else []
        for judgement in sorted(judgements, key=lambda one: -one.confidence):
            if judgement.candidate_id in candidates and judgement.related_id in shown:
                self._judged[judgement.candidate_id].setdefault(judgement.related_id, judgement.relation)
            else:
                logger.warning("Refused a judgement on a pair that was not offered")
        self._compared |= offered
