"""How each part of a recap reads."""

from collections.abc import Iterator
from datetime import timedelta

from bot.commands.recap_pages import Entry, Section
from bot.commands.reply import Block, Shape, Span, block, code, quiet, strong, warning
from bot.commands.wording import counted, day, marks_of, place_of, shorten, source_of
from memory.access.viewer import Viewer
from memory.briefs.concerns import Concern, Reason, Why
from memory.briefs.phrases import names_something
from memory.briefs.recap import Gaps, Recap, is_doubtful
from memory.briefs.summary import Point
from memory.briefs.topics import Topic
from memory.consolidation.interface import is_llm
from memory.consolidation.local.wording import as_quoted_speech
from memory.diary.reads import Message
from memory.facts.reads import Evidence, Fact
from memory.facts.vocabulary import Status

LINE_CHARS = 240
ASIDE_CHARS = 140
LABEL_CHARS = 60
SHOWN_CITATIONS = 3
WORTH_QUOTING, LEAD_BONUS = 0.25, 0.25


def sections_of(recap: Recap, viewer: Viewer) -> list[Section]:
    lines = _Lines(recap, viewer)
    told = {concern.about.id for concern in recap.concerns if isinstance(concern.about, Fact)}

    def untold(facts: list[Fact], *, doubtful: bool = False) -> list[Fact]:
        return [fact for fact in facts if fact.id not in told and is_doubtful(fact) == doubtful]

    def entries(facts: list[Fact]) -> list[Entry]:
        if not recap.scope.meeting:
            return [Entry(lines.fact(fact)) for fact in facts]
        # The first page takes the surest, and every page keeps their order.
        ranked = sorted(
            enumerate(facts), key=lambda placed: (not placed[1].standing.replaces, -placed[1].confidence)
        )
        return [Entry(lines.fact(fact), place) for place, fact in ranked]

    asked = [Entry([lines.quote(question.message, question.quote)]) for question in recap.questions]
    learned = {fact: lines.topic_of(fact) for fact in untold(recap.learned)}
    if recap.scope.meeting:
        topics = _meeting_topics(recap, learned, lines)
    else:
        topics = Section("Topics", [Entry(lines.topic(topic)) for topic in recap.topics])
    doubtful = untold(recap.decisions + recap.actions + recap.learned, doubtful=True)
    return [
        Section("For you", [Entry(lines.concern(concern)) for concern in recap.concerns], share=3),
        Section("Decisions", entries(untold(recap.decisions)), share=2),
        Section("Actions", entries(untold(recap.actions)), share=2),
        Section("Also learned", entries([fact for fact, topic in learned.items() if not topic])),
        Section("Open questions", asked),
        topics,
        Section("Less clear", entries(doubtful), comes_last=True),
    ]


def _meeting_topics(recap: Recap, learned: dict[Fact, Topic | None], lines: "_Lines") -> Section:
    """The first page names every topic. Under each go the best of its highlights and of what was learned."""
    titles = {topic: lines.title(topic) for topic in recap.topics}

    def entry(topic: Topic, message: Message, blocks: list[Block]) -> Entry:
        elapsed = (message.said_at - recap.scope.start) / (recap.scope.end - recap.scope.start)
        return Entry(blocks, recap.topics.index(topic) + elapsed, titles[topic])

    worths = [
        (
            one.worth + LEAD_BONUS * (one is topic.gist),
            entry(topic, one.message, [lines.quote(one.message, one.quote, is_titled=True)]),
        )
        for topic in recap.topics
        for one in topic.highlights
        if one.worth >= WORTH_QUOTING or (one.worth and one is topic.gist)
    ]
    worths += [
        (fact.confidence, entry(topic, lines.evidence(fact).message, lines.fact(fact, is_titled=True)))
        for fact, topic in learned.items()
        if topic
    ]
    outline = [entry(topic, topic.opening, []) for topic in recap.topics]
    ranked = [one for _, one in sorted(worths, key=lambda pair: -pair[0])]
    # An LLM's statements say more than quotes do, so they get more of the page.
    share = 1 if any(is_llm(fact.extractor) for fact in recap.decisions + recap.actions) else 3
    return Section("Topics", outline + ranked, share, outline=len(outline))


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

    def fact(self, fact: Fact, *, is_titled: bool = False) -> list[Block]:
        said = self.evidence(fact)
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
            "" if is_titled or is_llm(fact.extractor) else self._under(said.message, said.quote),
            shorten(fact.statement, LINE_CHARS),
            promise,
            *self._source(said.message),
            warning(f" · {'; '.join(marks)}") if marks else "",
        )
        standing = fact.standing
        if fact.status is Status.ACTIVE:
            return [line, *self._aside("Replaces", next(iter(standing.replaces), None))]
        return [line, *self._aside("Now", standing.head)]

    def quote(self, message: Message, text: str, *, is_titled: bool = False) -> Block:
        under = "" if is_titled else self._under(message, text)
        words = text if message.offset_seconds is None else as_quoted_speech(text)
        return block(Shape.ITEM, under, f"“{shorten(words, LINE_CHARS)}”", *self._source(message))

    def title(self, topic: Topic) -> Block:
        clock = _clock(topic.opening)
        return block(Shape.TEXT, strong(_name(topic)), clock and quiet(f" · {clock}"))

    def point(self, point: Point) -> Block:
        labels = [code(f" {source.label}") for source in point.sources if isinstance(source, Fact)]
        said = [source for source in point.sources if isinstance(source, Message)]
        cited = [*labels[:SHOWN_CITATIONS], *(self._source(said[0]) if said else ())]
        return block(Shape.ITEM, shorten(point.text, LINE_CHARS), *cited)

    def topic(self, topic: Topic) -> list[Block]:
        gist = f": “{shorten(topic.gist.quote, LINE_CHARS)}”"
        size = quiet(f" · {counted(topic.size, 'message')}")
        return [
            block(
                Shape.ITEM,
                strong(shorten(topic.label, LABEL_CHARS)),
                gist,
                *self._source(topic.gist.message),
                size,
            )
        ]

    def _under(self, message: Message, text: str) -> Span | str:
        """Speech seldom names its subject. A line that does may have strayed from the topic."""
        topic = self._recap.topic_of(message, text)
        if topic is None or topic.label.lower() in text.lower() or names_something(text):
            return ""
        return strong(f"{_name(topic)}: ")

    def _aside(self, lead: str, fact_id: int | None) -> list[Block]:
        other = self._recap.linked.get(fact_id or 0)
        if other is None:
            return []
        return [block(Shape.NOTE, f"{lead} ", code(other.label), f" {shorten(other.statement, ASIDE_CHARS)}")]

    def evidence(self, fact: Fact) -> Evidence:
        """The best that lies within the recap."""
        scope = self._recap.scope
        within = (item for item in fact.evidence if scope.start <= item.message.said_at < scope.end)
        return next(within, fact.evidence[0])

    def topic_of(self, fact: Fact) -> Topic | None:
        said = self.evidence(fact)
        return self._recap.topic_of(said.message, said.quote)

    def _source(self, message: Message) -> list[Span]:
        meeting = self._recap.scope.meeting
        if meeting is None or (message.channel_id, message.meeting) != (meeting.channel_id, meeting.title):
            return [quiet(" — "), source_of(message, self._viewer)]
        return [quiet(" — "), quiet(", ".join(filter(None, [message.author, _clock(message)])), message.url)]


def _name(topic: Topic) -> str:
    label = shorten(topic.label, LABEL_CHARS)
    return label[0].upper() + label[1:] if label.split()[0].islower() else label


def _clock(message: Message) -> str:
    return "" if message.offset_seconds is None else str(timedelta(seconds=int(message.offset_seconds)))
