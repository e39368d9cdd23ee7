"""A recap: one message, with the rest behind a button."""

from datetime import timedelta
from functools import partial

from bot.commands.as_json import Json, fact_json, message_json, source_json
from bot.commands.caller import Caller
from bot.commands.recap_pages import Section, pages_of
from bot.commands.recap_sections import gaps_of, reason_of, sections_of, summary_blocks
from bot.commands.reply import Block, Button, Reply, Shape, block, quiet, strong, warning
from bot.commands.with_model import ask_model
from bot.commands.wording import counted, day, some_of
from memory.access.viewer import Viewer
from memory.briefs.recap import Recap, gather_recap, is_doubtful
from memory.briefs.scope import Request, Scope, from_bookmark, note_recap, parse_request, since_last_seen
from memory.briefs.summary import Point, summarise
from memory.db.columns import now
from memory.facts.reads import Fact
from memory.periods import BEGINNING

SUMMARY_CHARS = 1450
SHOWN_SPEAKERS = 5


def recap(caller: Caller, text: str = "") -> Reply:
    """With no period, it starts where the asker left off, and the next one starts here."""
    memory, viewer = caller.memory, caller.viewer
    here = frozenset([caller.channel_id]) if caller.channel_id and not text.strip() else None
    with memory.store.read() as connection:
        request = parse_request(connection, viewer, text, Request(here))
        scope = request.scope() or since_last_seen(connection, viewer, request.channel_ids)
    reply = recap_of(caller, scope)
    if viewer.person_id and not request.scope():
        with memory.store.write() as connection:
            note_recap(connection, viewer.person_id, scope)
    return reply


def more(caller: Caller, page: str, bookmark: str) -> Reply:
    """What the More and Recap buttons run."""
    with caller.memory.store.read() as connection:
        scope = from_bookmark(connection, caller.viewer, bookmark)
    return recap_of(caller, scope, int(page[:4]) if page.isdecimal() else 0)


def recap_of(caller: Caller, scope: Scope, page: int | None = 0) -> Reply:
    """With no page, the whole of it."""
    return word_recap(caller, gather_recap(caller.memory, caller.viewer, scope), page)


def word_recap(caller: Caller, gathered: Recap, page: int | None = 0) -> Reply:
    viewer = caller.viewer
    gaps = "; ".join(gaps_of(gathered.gaps))
    points: list[Point] = []
    if gathered.is_quiet:
        blocks = [
            block(Shape.TEXT, _quiet_line(gathered, viewer), gaps and warning(f" Not covered: {gaps}."))
        ]
    else:
        points, fallback = ([], []) if page else ask_model(caller, partial(summarise, recap=gathered))
        # The summary takes room on the first page. It is kept free, so that later pages start alike.
        room = SUMMARY_CHARS if caller.memory.llm else 0
        body = _body(sections_of(gathered, viewer), gathered.scope, page, room)
        blocks = [*_header(gathered, viewer), *summary_blocks(points, gathered, viewer), *body, *fallback]
        blocks += [block(Shape.TEXT, warning("Not covered: "), f"{gaps}.")] if gaps else []
    summary = [{"text": point.text, "sources": list(map(source_json, point.sources))} for point in points]
    return Reply(blocks, _recap_json(gathered, viewer) | {"summary": summary, "text": Reply(blocks).text})


def _title(gathered: Recap, viewer: Viewer) -> str:
    scope = gathered.scope
    if scope.meeting:
        return f"{scope.meeting.title}, {day(scope.start, viewer)}"
    place = ", ".join(f"#{name}" for name in gathered.places) or "your channels"
    first, last = day(scope.start, viewer), day(min(scope.end - timedelta(microseconds=1), now()), viewer)
    if scope.start <= BEGINNING:
        return f"{place} until {last}"
    if last == day(now(), viewer):
        return f"{place} since {first}, {scope.start.astimezone(viewer.timezone):%H:%M}".removesuffix(
            ", 00:00"
        )
    return f"{place} on {first}" if first == last else f"{place} from {first} to {last}"


def _quiet_line(gathered: Recap, viewer: Viewer) -> str:
    if not gathered.message_count:
        return f"Nothing was said in {_title(gathered, viewer)}."
    return (
        f"Nothing to report from {counted(gathered.message_count, 'message')} in {_title(gathered, viewer)}."
    )


def _header(gathered: Recap, viewer: Viewer) -> list[Block]:
    scope, speakers = gathered.scope, gathered.speakers
    details = [counted(gathered.message_count, "message")]
    if scope.meeting:
        details = [counted(scope.meeting.minutes, "minute"), some_of(speakers, SHOWN_SPEAKERS)]
    if scope.namesakes:
        details.append(f"the latest of {scope.namesakes + 1} meetings that match")
    title = strong(f"Recap of {_title(gathered, viewer)}")
    return [block(Shape.TEXT, title), block(Shape.NOTE, " · ".join(details))]


def _body(sections: list[Section], scope: Scope, page: int | None, reserved: int) -> list[Block]:
    pages = [sections] if page is None else list(pages_of(sections, reserved))
    number = min(max(page or 0, 0), len(pages) - 1)
    blocks = [line for section in pages[number] for line in section.blocks()]
    if left := sum(len(section.entries) for later in pages[number + 1 :] for section in later):
        button = Button("More", "recap-more", f"{number + 1} {scope.bookmark}")
        blocks.append(block(Shape.TEXT, quiet(f"{left:,} more not shown."), buttons=(button,)))
    return blocks


def _recap_json(gathered: Recap, viewer: Viewer) -> Json:
    def with_replaced(fact: Fact) -> Json:
        return fact_json(fact) | {
            "replaced": [fact_json(gathered.linked[id_]) for id_ in fact.standing.replaces[:1]],
            "is_doubtful": is_doubtful(fact),
        }

    return {
        "title": _title(gathered, viewer),
        "since": gathered.scope.start.isoformat(),
        "until": gathered.scope.end.isoformat(),
        "messages": gathered.message_count,
        "speakers": gathered.speakers,
        "for_you": [
            {"why": one.reason.why, "reason": reason_of(one.reason)} | source_json(one.about)
            for one in gathered.concerns
        ],
        "decisions": list(map(with_replaced, gathered.decisions)),
        "actions": list(map(with_replaced, gathered.actions)),
        "learned": list(map(with_replaced, gathered.learned)),
        "open_questions": [message_json(one.message, one.quote) for one in gathered.questions],
        "topics": [
            {
                "label": topic.label,
                "messages": topic.size,
                "speakers": topic.speakers,
                "opening": message_json(topic.opening),
                "gist": message_json(topic.gist.message, topic.gist.quote),
                "highlights": [message_json(one.message, one.quote) for one in topic.highlights],
            }
            for topic in gathered.topics
        ],
        "not_covered": list(gaps_of(gathered.gaps)),
    }
