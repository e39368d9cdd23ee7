"""What becomes of a window's facts when it is read again: after a reply, edit or reaction, or by an LLM."""

import logging
from collections.abc import Sequence

from sqlalchemy import Connection

from memory.consolidation.interface import Window, is_llm
from memory.consolidation.proposals import KnownEvidence, Proposal
from memory.errors import RefusedChangeError
from memory.facts.apply import apply_requests
from memory.facts.requests import Actor, ActorKind, InvalidateFact, Request, UpdateStrength
from memory.facts.review import with_settled_doubts
from memory.facts.vocabulary import Role, Status

NO_LONGER_FOUND = "Read again, the conversation does not settle this."

logger = logging.getLogger(__name__)


def known_evidence(connection: Connection, windows: Sequence[Window]) -> KnownEvidence:
    return KnownEvidence(connection, {message.id for window in windows for message in window.messages})


def reconcile(
    connection: Connection, actor: Actor, windows: Sequence[Window], proposals: Sequence[Proposal]
) -> None:
    """Facts found again gain any new evidence. Those no longer found are doubted, and go to review once."""
    known = known_evidence(connection, windows)
    requests: list[list[Request]] = []
    found: set[int] = set()
    for proposal in proposals:
        fact_id = known.fact_for(proposal.candidate)
        if fact_id and known.by_fact[fact_id][0].status is not Status.WITHDRAWN:
            found.update(known.facts_for(proposal.candidate))
            requests.append([UpdateStrength(fact_id, proposal.candidate.evidence, is_doubted=False)])
    cited = {quote.message_id for proposal in proposals for quote in proposal.candidate.evidence}
    found |= with_settled_doubts(connection, known.by_fact)
    for fact_id, evidence in known.by_fact.items():
        stating = evidence[0]
        # An LLM may find the same fact, and take another message of the exchange as the one that states it.
        is_second_opinion = (
            is_llm(actor.name) and stating.extractor != ActorKind.PERSON and stating.message_id not in cited
        )
        is_same_reader = stating.extractor == actor.name and not is_llm(actor.name)
        is_open_to_doubt = stating.status is Status.ACTIVE and (is_same_reader or is_second_opinion)
        founding = [row.message_id for row in evidence if row.role is not Role.REPEATS]
        if is_open_to_doubt and fact_id not in found and any(_gave(window, founding) for window in windows):
            requests.append(
                [UpdateStrength(fact_id, is_doubted=True), InvalidateFact(fact_id, NO_LONGER_FOUND)]
            )
    for together in requests:
        try:
            apply_requests(connection, actor, together)
        except RefusedChangeError as error:
            logger.warning("Refused a change after reading a window again: %s", error)


def _gave(window: Window, founding: Sequence[int]) -> bool:
    own = {message.id for message in window.messages if not message.is_context}
    return founding[0] in own and set(founding) <= {message.id for message in window.messages}
