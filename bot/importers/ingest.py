"""Records what the importers read, in batches, and keeps count."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice

from bot.importers.source import Assumed, Skipped, Source, Unreadable
from memory.db.store import Store
from memory.diary.correcting import correct_meeting
from memory.diary.events import ChannelInfo, Correction, Event, Origin, Posted, Visibility
from memory.diary.masking import MAX_MESSAGE_CHARS
from memory.diary.record import Effect, record

ITEMS_PER_TRANSACTION = 2000
MAX_KEPT_PROBLEMS = 50


@dataclass(frozen=True, slots=True)
class Audience:
    """Who may read a file that carries no permissions: one channel's readers, or else everyone."""

    channel_id: int | None = None


@dataclass(slots=True)
class Tally:
    sources: Counter[str] = field(default_factory=Counter)
    effects: Counter[Effect] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    cut: int = 0  # messages too long to keep whole
    unreadable: int = 0
    problems: list[Unreadable] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)  # the meetings that got another date or title
    has_operator_only: bool = False


def ingest(
    store: Store,
    source: Source,
    tally: Tally,
    audience: Audience | None = None,
    on_progress: Callable[[], None] = lambda: None,
) -> None:
    tally.sources[source.description] += 1
    assumed: list[str] = []
    while items := list(islice(source.items, ITEMS_PER_TRANSACTION)):
        events: list[Event] = []
        for item in items:
            match item:
                case Skipped():
                    tally.skipped[item.reason] += item.count
                case Unreadable():
                    tally.unreadable += 1
                    tally.problems += [item][: MAX_KEPT_PROBLEMS - len(tally.problems)]
                case Assumed():
                    assumed.append(item.note)
                case Correction():
                    with store.write() as connection:
                        if correct_meeting(connection, item):
                            tally.corrected.append(source.description)
                case ChannelInfo(visibility=Visibility.OPERATOR):
                    tally.has_operator_only |= audience is None
                    events.append(_opened_to(item, audience))
                case _:
                    tally.cut += isinstance(item, Posted) and len(item.text) > MAX_MESSAGE_CHARS
                    events.append(item)
        with store.write() as connection:
            effects = record(connection, source.workspace, events, Origin.EXPORT)
        tally.effects += effects
        if effects[Effect.NEW]:  # what was known already owes nothing to an assumption made now
            tally.assumptions += assumed
            assumed.clear()
        on_progress()


def _opened_to(channel: ChannelInfo, audience: Audience | None) -> ChannelInfo:
    if audience is None:
        return channel
    if audience.channel_id is None:
        return replace(channel, visibility=Visibility.EVERYONE)
    return replace(channel, audience_id=audience.channel_id)
