"""The capability map: what the team has built already, and who is on record as owning it."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.briefs.ownership import Stake, stakes_in
from memory.briefs.phrases import subjects_of
from memory.briefs.search import Query, facts_near, remarks_with
from memory.briefs.todo import is_open
from memory.diary.reads import Message
from memory.entities.names import name_key
from memory.entities.reads import Entities
from memory.errors import BadInputError
from memory.facts.reads import Fact
from memory.facts.vocabulary import Kind, Status
from memory.index.terms import stems_of

MAX_TOPIC_CHARS = 200
ALIKE = 0.6
ALIKE_GIVEN_SHARED_WORD = 0.5


@dataclass(frozen=True, slots=True)
class Credit:
    holder: str
    source: Fact | Message | None  # none for an entity's card


@dataclass(frozen=True, slots=True)
class Capability:
    """Each list has the newest first."""

    owners: list[Credit]
    built: list[Credit]
    under_way: list[Credit]
    known: list[Fact]  # the nearest first


def map_capability(memory: Memory, viewer: Viewer, topic: str) -> Capability:
    if len(topic) > MAX_TOPIC_CHARS or not stems_of(topic):
        raise BadInputError(f'Name a topic, such as "PDF export", in at most {MAX_TOPIC_CHARS} characters.')
    vector = memory.embed([topic])[0]
    with memory.store.read() as connection:
        cards = Entities(connection, viewer, memory.settings.entities).named([topic])
        names = [topic, *(name for card in cards for name in (card.name, *card.aliases))]
        spellings = [stems for name in names if (stems := subjects_of(name) or set(stems_of(name)))]
        wanted = set().union(*spellings)
        found = [
            one.fact
            for one in facts_near(connection, memory.fact_index, viewer, Query(wanted, vector))
            if one.fact.status is Status.ACTIVE and _is_about(one.fact.statement, one.likeness, spellings)
        ]
        said = remarks_with(connection, memory.message_index, viewer, spellings)
    cited = {item.message.id for fact in found for item in fact.evidence[:1]}
    sources: list[Fact | Message] = [*found, *(message for message in said if message.id not in cited)]
    capability = Capability(
        [Credit(c.fields["owner"], None) for c in cards if c.fields.get("owner")], [], [], []
    )
    credited = set()
    for source in sorted(sources, key=lambda one: one.said_at, reverse=True):
        for place, holder in _credits(capability, source, wanted):
            if all(name_key(holder) != name_key(known.holder) for known in place):
                place.append(Credit(holder, source))
            credited.add(id(source))
    capability.known.extend(fact for fact in found if id(fact) not in credited)
    return capability


def _is_about(statement: str, likeness: float, spellings: list[set[str]]) -> bool:
    stems = set(stems_of(statement))
    if any(spelling <= stems for spelling in spellings):
        return True
    return likeness >= (ALIKE_GIVEN_SHARED_WORD if any(one & stems for one in spellings) else ALIKE)


def _credits(
    capability: Capability, source: Fact | Message, wanted: set[str]
) -> Iterator[tuple[list[Credit], str]]:
    text = source.statement if isinstance(source, Fact) else source.text
    stakes = [stake for stake in stakes_in(text, source.author) if _concerns(stake, wanted)]
    for stake in stakes:
        yield capability.owners if stake.is_owner else capability.built, stake.holder
    if not stakes and isinstance(source, Fact) and source.kind is Kind.COMMITMENT and source.owner:
        yield capability.under_way if is_open(source) else capability.built, source.owner


def _concerns(stake: Stake, wanted: set[str]) -> bool:
    """In "the PDF export is slow, and Bo owns it", "it" is the topic."""
    return stake.subject.lower() in ("it", "that", "this", "one") or bool(
        wanted & set(stems_of(stake.subject))
    )
