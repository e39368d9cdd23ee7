"""Messages and facts as the command line prints them with `--json`."""

from memory.diary.reads import Message
from memory.facts.reads import Fact
from memory.facts.vocabulary import Kind, fact_label

Json = dict[str, object]


def message_json(message: Message, quote: str | None = None) -> Json:
    described: Json = {
        "source_id": message.source_id,
        "channel": message.channel,
        "author": message.author,
        "time": message.said_at.isoformat(),
        "text": quote or message.text,
        "url": message.url,
    }
    if message.meeting:
        described |= {"meeting": message.meeting, "offset_seconds": message.offset_seconds}
    return described


def source_json(source: Fact | Message) -> Json:
    return {"fact": fact_json(source)} if isinstance(source, Fact) else {"message": message_json(source)}


def fact_json(fact: Fact) -> Json:
    standing = fact.standing
    described: Json = {
        "id": fact.label,
        "kind": fact.kind,
        "status": fact.status,
        "statement": fact.statement,
        "strength": fact.strength,
        "disputed": bool(standing.disputes),
        "unconfirmed": standing.is_unconfirmed or fact.is_doubted,
        "replaced_by": fact_label(standing.replaced_by) if standing.replaced_by else None,
        "channel": fact.channel,
        "author": fact.author,
        "time": fact.said_at.isoformat(),
        "extractor": fact.extractor,
        "evidence": [message_json(item.message, item.quote) for item in fact.evidence],
    }
    if fact.kind is Kind.COMMITMENT:
        done = message_json(fact.completion.message, fact.completion.quote) if fact.completion else None
        described |= {"owner": fact.owner, "due": fact.due.isoformat() if fact.due else None, "done": done}
    return described
