"""What an LLM is shown of a recollection, cut to a token budget."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from memory.access.viewer import Viewer
from memory.diary.reads import Message
from memory.facts.reads import Fact
from memory.llm.client import BYTES_PER_TOKEN
from memory.recall.question import Recollection

MAX_SOURCE_CHARS = 500
QUOTES_PER_FACT = 3


@dataclass(frozen=True, slots=True)
class Source:
    label: str  # "F12" for a fact, "M1" for a message
    item: Fact | Message
    line: str  # JSON, so that nobody's words can pass for another source


def sources_of(recollection: Recollection, viewer: Viewer, tokens: int) -> list[Source]:
    """Those that `viewer` reads. Background is cut first, then indirect hits, and the answer itself never."""
    sources: list[Source] = []
    room = tokens * BYTES_PER_TOKEN
    for item, standing in _most_direct_first(recollection):
        if item.channel_id not in viewer.channel_ids or any(source.item == item for source in sources):
            continue
        number = sum(isinstance(source.item, Message) for source in sources) + 1
        label = item.label if isinstance(item, Fact) else f"M{number}"
        line = json.dumps({"id": label, "standing": standing} | _fields(item, viewer), ensure_ascii=False)
        room -= len(line.encode())
        if room < 0 and sources:
            break
        sources.append(Source(label, item, line))
    return sources


def _most_direct_first(found: Recollection) -> Iterator[tuple[Fact | Message, str]]:
    yield from ((fact, "current") for fact in found.facts[:1])
    yield from ((message, "said, but not settled as a fact") for message in found.exchange)
    yield from ((message, "newer than the facts, and may overturn them") for message in found.pending)
    yield from ((fact, "disputes the first fact") for fact in found.disputes)
    yield from ((fact, "current") for fact in found.facts[1:])
    yield from ((message, "said beside the first") for message in found.reasons)
    yield from ((fact, "outdated") for fact in found.replaced)
    quoted = {item.message.id for fact in (*found.facts, *found.replaced) for item in fact.evidence}
    for hit in (hit for hit in found.hits if hit.message.id not in quoted):
        yield hit.message, "outdated" if hit.is_outdated else "background"


def _fields(item: Fact | Message, viewer: Viewer) -> dict[str, object]:
    said: dict[str, object] = {
        "by": item.author,
        "on": f"{item.said_at.astimezone(viewer.timezone):%Y-%m-%d}",
    }
    if isinstance(item, Message):
        return said | {"text": item.text[:MAX_SOURCE_CHARS]}
    # A restatement from another channel may be folded into the evidence.
    readable = [one for one in item.evidence if one.message.channel_id in viewer.channel_ids]
    quotes = [one.quote[:MAX_SOURCE_CHARS] for one in readable[:QUOTES_PER_FACT]]
    details = {"owner": item.owner, "due": item.due and item.due.isoformat(), "quotes": quotes}
    return said | {"text": item.statement} | {name: value for name, value in details.items() if value}
