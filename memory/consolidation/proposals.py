"""Candidates that passed the code's checks, and how they stand to what their window gave before."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz
from sqlalchemy import Connection, select

from memory.consolidation.interface import Candidate, Claim, Window, WindowMessage
from memory.db.columns import AnyRow, among
from memory.entities.names import find_mentions, name_key
from memory.facts.tables import fact_source_links, facts, wordings
from memory.facts.vocabulary import Quote, Role, Status

SAME_WORDS_RATIO = 80

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Proposal:
    window_id: int
    candidate: Candidate
    claim: Claim


def propose(extracted: Sequence[tuple[Window, Sequence[Candidate]]]) -> list[Proposal]:
    """In the order said. A candidate that cites what its channel's windows do not hold is refused."""
    proposals: list[Proposal] = []
    by_channel: dict[int, dict[int, WindowMessage]] = defaultdict(dict)
    for window, _ in extracted:
        by_channel[window.channel_id] |= {one.id: one for one in window.messages if not one.is_automatic}
    for window, candidates in extracted:
        shown = by_channel[window.channel_id]
        own = {message.id for message in window.messages if not message.is_context}
        for candidate in candidates:
            evidence = candidate.evidence
            if not all(q.message_id in shown and q.text in shown[q.message_id].text for q in evidence):
                logger.warning("Refused a candidate of window %d: no such message or quote", window.id)
            elif any(quote.message_id in own for quote in evidence):
                stating = shown[evidence[0].message_id]
                claim = Claim(
                    id=-len(proposals) - 1,
                    channel_id=window.channel_id,
                    statement=candidate.statement,
                    kind=candidate.kind,
                    said_at=stating.said_at,
                    author_id=stating.author.id,
                    quotes=tuple(quote.text for quote in evidence),
                    owner_id=candidate.owner_id,
                    is_tentative=candidate.is_tentative,
                    is_spoken=window.is_meeting,
                )
                proposals.append(Proposal(window.id, _with_mentions(candidate, window), claim))
    return sorted(proposals, key=lambda p: (p.claim.said_at, p.candidate.evidence[0].message_id))


def _with_mentions(candidate: Candidate, window: Window) -> Candidate:
    """People are recognised by code either way, so that a handle and a full name are one entity."""
    found = find_mentions(candidate.statement, [(one.handle, one.name) for one in window.teammates])
    if not candidate.mentions:
        return replace(candidate, mentions=found)
    people = [mention for mention in found if mention.is_person]
    own_names = {
        name_key(part) for one in window.teammates for part in (one.handle, one.name, *one.name.split())
    }
    words = name_key(" ".join([candidate.statement, *(quote.text for quote in candidate.evidence)]))
    things = [
        one for one in candidate.mentions if (key := name_key(one.name)) in words and key not in own_names
    ]
    return replace(candidate, mentions=(*people, *things))


class KnownEvidence:
    """The facts that already rest on some messages. A window read twice must give its facts once."""

    def __init__(self, connection: Connection, message_ids: Iterable[int]) -> None:
        citing = select(fact_source_links.c.fact_id).where(among(fact_source_links.c.message_id, message_ids))
        rows = connection.execute(
            select(fact_source_links, wordings.c.text, facts.c.verdict, facts.c.extractor, facts.c.status)
            .join_from(fact_source_links, wordings)
            .join(facts, facts.c.id == fact_source_links.c.fact_id)
            .where(
                facts.c.id.in_(citing), (facts.c.status != Status.WITHDRAWN) | facts.c.verdict.is_not(None)
            )
            .order_by(fact_source_links.c.quote_id)
        )
        self.by_fact: dict[int, list[AnyRow]] = defaultdict(list)
        self._by_message: dict[int, list[AnyRow]] = defaultdict(list)
        for row in rows:
            self.by_fact[row.fact_id].append(row)
            self._by_message[row.message_id].append(row)

    def fact_for(self, candidate: Candidate) -> int | None:
        return next(self.facts_for(candidate), None)

    def facts_for(self, candidate: Candidate) -> Iterator[int]:
        """The facts that these same words gave before. A person's verdict covers every reading of them."""
        stating = candidate.evidence[0]
        cited = {quote.message_id for quote in candidate.evidence}
        for row in self._by_message[stating.message_id]:
            is_same_exchange = self.by_fact[row.fact_id][0].message_id in cited
            if (is_same_exchange or row.role is Role.REPEATS or row.verdict) and same_words(
                stating, row.text
            ):
                yield int(row.fact_id)


def same_words(quote: Quote, known: str | None) -> bool:
    """One message can state two facts, in different words. An erased quote could have been either."""
    return known is None or fuzz.partial_ratio(quote.text, known) >= SAME_WORDS_RATIO
