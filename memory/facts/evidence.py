"""Checks quotes against the diary, and weighs them."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from memory.db.columns import AnyRow, among
from memory.diary.tables import message_texts, messages
from memory.errors import RefusedChangeError
from memory.facts.vocabulary import Quote

MAX_EVIDENCE = 50
STRENGTH_OF_ONE_VOICE = 0.7
DOUBT_LEFT_BY_ANOTHER_VOICE = 0.65
DOUBT_LEFT_BY_ANOTHER_OCCASION = 0.7
STRENGTH_KEPT_WHEN_DOUBTED = 0.5


def cited_messages(
    connection: Connection, evidence: Sequence[Quote], channel_id: int | None = None
) -> list[AnyRow]:
    """The message behind each quote. Refuses unless people really wrote them all, in one channel."""
    ids = [quote.message_id for quote in evidence]
    if len(set(ids)) < len(ids) or len(ids) > MAX_EVIDENCE:
        raise RefusedChangeError(f"Evidence must cite at most {MAX_EVIDENCE} messages, each once.")
    query = select(messages, message_texts.c.text).join(message_texts).where(among(messages.c.id, ids))
    found = {row.id: row for row in connection.execute(query)} if ids else {}
    for quote in evidence:
        message = found.get(quote.message_id)
        if message is None:
            raise RefusedChangeError(f"Message {quote.message_id} does not exist.")
        if not quote.text.strip() or quote.text not in message.text:
            raise RefusedChangeError(f"The quote does not occur in message {quote.message_id}.")
        if message.is_automatic:
            raise RefusedChangeError(f"Message {quote.message_id} was not written by a person.")
        channel_id = channel_id or message.channel_id
        if message.channel_id != channel_id:
            raise RefusedChangeError("A fact and all its evidence must belong to one channel.")
    return [found[message_id] for message_id in ids]


def strength_of(confidence: float, voices: Iterable[tuple[int, int | None]], is_doubted: bool) -> float:
    """Rises with each further person and each further occasion. `voices` are (author, window) pairs."""
    authors, occasions = (set(column) for column in zip(*voices, strict=True))
    doubt = 1 - STRENGTH_OF_ONE_VOICE * confidence
    doubt *= DOUBT_LEFT_BY_ANOTHER_VOICE ** (len(authors) - 1)
    doubt *= DOUBT_LEFT_BY_ANOTHER_OCCASION ** (len(occasions) - 1)
    return round((1 - doubt) * (STRENGTH_KEPT_WHEN_DOUBTED if is_doubted else 1), 3)
