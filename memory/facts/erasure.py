"""Erasure's effect on facts."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select, update

from memory.db.columns import among
from memory.drafts.erasure import erase_citing_sentences
from memory.entities.mentions import erase_mentions
from memory.facts.apply import apply_requests
from memory.facts.requests import SYSTEM, Request, UpdateStrength, WithdrawFact
from memory.facts.rulings import ruled_on_and_withdrawn
from memory.facts.tables import Use, fact_source_links, facts, wordings
from memory.facts.vocabulary import Role, Status
from memory.index.entries import fact_key, unindex


def erase_from_facts(connection: Connection, message_ids: Collection[int]) -> set[int]:
    """Returns the messages that were evidence for the facts now withdrawn."""
    links = connection.execute(
        select(fact_source_links)
        .join(facts)
        .where(among(fact_source_links.c.message_id, message_ids), facts.c.status != Status.WITHDRAWN)
    ).all()
    if not links:
        return set()
    withdrawn = {link.fact_id for link in links if link.role is not Role.REPEATS}
    weakened = {link.fact_id for link in links} - withdrawn
    _erase(connection, among(wordings.c.id, [link.quote_id for link in links]))
    _erase(connection, among(wordings.c.fact_id, withdrawn))
    erase_mentions(connection, withdrawn)
    erase_citing_sentences(connection, withdrawn)
    unindex(connection, [fact_key(fact_id) for fact_id in withdrawn])
    requests: list[Request] = [*map(WithdrawFact, sorted(withdrawn)), *map(UpdateStrength, sorted(weakened))]
    apply_requests(connection, SYSTEM, requests)
    evidence = select(fact_source_links.c.message_id).where(among(fact_source_links.c.fact_id, withdrawn))
    return set(connection.scalars(evidence))


def release_rulings(connection: Connection, message_id: int) -> None:
    """For a message that was edited to say something else: nobody has ruled on its new words."""
    ruled_on = ruled_on_and_withdrawn(connection, message_id)
    apply_requests(connection, SYSTEM, [WithdrawFact(fact_id, is_rewritten=True) for fact_id in ruled_on])


def erase_reasons_by(connection: Connection, person_id: int) -> None:
    _erase(connection, (wordings.c.use == Use.REASON) & (wordings.c.author_id == person_id))


def _erase(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(update(wordings).where(which).values(text=None))
