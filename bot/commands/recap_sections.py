"""How each part of a recap reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from bot.commands.reply import Block, Shape, Span, block, code, quiet, strong, warning
from bot.commands.wording import counted, day, marks_of, place_of, shorten, source_of
from memory.access.viewer import Viewer
from memory.briefs.concerns import Concern, Reason, Why
from memory.briefs.recap import Gaps, Recap, is_doubtful
from memory.briefs.summary import Point
from memory.briefs.topics import Topic
from memory.diary.reads import Message
from memory.facts.reads import Fact
from memory.facts.vocabulary import Status

LINE_CHARS = 240
ASIDE_CHARS = 140
LABEL_CHARS = 60
SHOWN_CITATIONS = 3


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    entries: list[list[Block]]  # the most important first
    share: int = 1  # how many entries it gets for each round of the others
    comes_last: bool = False  # after every entry of the others


def sections_of(recap: Recap, viewer: Viewer) -> list[Section]:
    lines = _Lines(recap, viewer)
    told = {concern.about.id for concern in recap.concerns if isinstance(concern.about, Fact)}

    def entries(facts: list[Fact], *, doubtful: bool = False) -> list[list[Block]]:
        return [lines.fact(fact) for fact in facts if fact.id not in told and is_doubtful(fact) == doubtful]

    asked = [[lines.quote(question.message, question.quote)] for question in recap.questions]
    return [
        Section("For you", [lines.concern(concern) for concern in recap.concerns], share=3),
        Section("Decisions", entries(recap.decisions), share=2),
        Section("Actions", entries(recap.actions), share=2),
        Section("Also learned", entries(recap.learned)),
        Section("Open questions", asked),
        *(
            _meeting_topics(recap.topics, lines)
            if recap.scope.meeting
            else [Section("Topics", list(map(lines.topic, recap.topics)))]
        ),
        Section(
            "Less clear",
            entries(recap.decisions + recap.actions + recap.learned, doubtful=True),
            comes_last=True,
        ),
    ]


def _meeting_topics(topics: list[Topic], lines: "_Lines") -> list[Section]:
    """The whole outline is one entry, so that the first page shows all that came up."""
    longest_first = sorted(topics, key=lambda topic: -topic.size)
    outline = [
        block(
            Shape.ITEM,
            _clock(one.opening) and quiet(f"{_clock(one.opening)} "),
            shorten(one.label, 2 * LABEL_CHARS),
        )
        for one in topics
    ]
    return [
        Section("Topics", [outline] if outline else []),
        Section(
            "In their words", [[lines.quote(one.gist_message, one.gist)] for one in longest_first], share=2
        ),
    ]


def summary_blocks(points: list[Point], recap: Recap, viewer: Viewer) -> list[Block]:
    lines = _Lines(recap, viewer)
    heading = [block(Shape.HEADING, "In short")] if points else []
    return [*heading, *map(lines.point, points)]


def reason_of(reason: Reason) -> str:
    basis = link = ""
    if isinstance(reason.basis, Fact):
        basis, link = f" ({reason.basis.label})", reason.basis.statement
    elif reason.basis:
        basis, link = f" ({reason.basis.author}, {place_of(reason.basis)})", reason.basis.text
    match reason.why:
        case Why.ASSIGNED:
            return "Yours to do"
        case Why.OVERTURNED:
            return f"It goes against what you said{basis}"
        case Why.OWNED:
            return f"You own {reason.subject}{basis}"
        case Why.NEARBY:
            return f"You own {reason.subject}, and “{shorten(link, ASIDE_CHARS)}”{basis}"
        case Why.NAMED:
            return "You were named"
        case Why.FOLLOWED:
            return f"You follow {reason.subject}"


def gaps_of(gaps: Gaps) -> Iterator[str]:
    if gaps.pending:
        yield f"{counted(gaps.pending, 'message')} not yet read for facts"
    if gaps.failed:
        yield f"{counted(gaps.failed, 'message')} that could not be read for facts"
    if gaps.facts_left_out:
        yield f"the oldest {counted(gaps.facts_left_out, 'fact')} (ask for a shorter period)"
    if gaps.unread:
        yield f"questions, names and topics in the oldest {counted(gaps.unread, 'message')}"
    yield from (f"#{name}, where recording is paused" for name in gaps.paused)


class _Lines:
    def __init__(self, recap: Recap, viewer: Viewer) -> None:
        self._recap = recap
        self._viewer = viewer

    def concern(self, concern: Concern) -> list[Block]:
        about = concern.about
        first, *rest = self.fact(about) if isinstance(about, Fact) else [self.quote(about, about.text)]
        return [first, block(Shape.NOTE, strong(reason_of(concern.reason))), *rest]

    def fact(self, fact: Fact) -> list[Block]:
        # The statement mostly names the owner already.
        owner = fact.owner if fact.owner and fact.owner not in fact.statement[:LINE_CHARS] else None
        terms = [owner, f"due {day(fact.due, self._viewer)}" if fact.due else None]
        promise = strong(f" [{', '.join(filter(None, terms))}]") if any(terms) else ""
        marks = marks_of(fact, self._viewer)
        if fact.said_at < self._recap.scope.start and not fact.completion:
            marks.append("said again")
        line = block(
            Shape.ITEM,
            code(fact.label),
            " ",
            self._under(self._evidence(fact), fact.statement),
            shorten(fact.statement, LINE_CHARS),
            promise,
            *self._source(self._evidence(fact)),
            warning(f" · {'; '.join(marks)}") if marks else "",
        )
        standing = fact.standing
        if fact.status is Status.ACTIVE:
            return [line, *self._aside("Replaces", next(iter(standing.replaces), None))]
        return [line, *self._aside("Now", standing.head)]

    def quote(self, message: Message, text: str) -> Block:
        return block(
            Shape.ITEM, self._under(message, text), f"“{shorten(text, LINE_CHARS)}”", *self._source(message)
        )

    def point(self, point: Point) -> Block:
        labels = [code(f" {source.label}") for source in point.sources if isinstance(source, Fact)]
        said = [source for source in point.sources if isinstance(source, Message)]
        cited = [*labels[:SHOWN_CITATIONS], *(self._source(said[0]) if said else ())]
        return block(Shape.ITEM, shorten(point.text, LINE_CHARS), *cited)

    def topic(self, topic: Topic) -> list[Block]:
        gist = f": “{shorten(topic.gist, LINE_CHARS)}”"
        size = quiet(f" · {counted(topic.size, 'message')}")
        return [
            block(
                Shape.ITEM,
                strong(shorten(topic.label, LABEL_CHARS)),
                gist,
                *self._source(topic.gist_message),
                size,
            )
        ]

    def _under(self, message: Message, text: str) -> Span | str:
        """Speech leans on what everyone in the room knows to be the subject."""
        topic = self._recap.topic_of(message)
        if topic is None or topic.name.lower() in text.lower():
            return ""
        return strong(f"{shorten(topic.name, LABEL_CHARS)}: ")

    def _aside(self, lead: str, fact_id: int | None) -> list[Block]:
        other = self._recap.linked.get(fact_id or 0)
        if other is None:
            return []
        return [block(Shape.NOTE, f"{lead} ", code(other.label), f" {shorten(other.statement, ASIDE_CHARS)}")]

    def _evidence(self, fact: Fact) -> Message:
        """The best that lies within the recap."""
        scope = self._recap.scope
        cited = [item.message for item in fact.evidence]
        return next((message for message in cited if scope.start <= message.said_at < scope.end), cited[0])

    def _source(self, message: Message) -> list[Span]:
        meeting = self._recap.scope.meeting
        if meeting is None or (message.channel_id, message.meeting) != (meeting.channel_id, meeting.title):
            return [quiet(" — "), source_of(message, self._viewer)]
        return [quiet(" — "), quiet(", ".join(filter(None, [message.author, _clock(message)])), message.url)]


def _clock(message: Message) -> str:
    return "" if message.offset_seconds is None else str(timedelta(seconds=int(message.offset_seconds)))
