"""A recap: one message, with the rest behind a button."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.commands.as_json import Json, fact_json, message_json
from bot.commands.caller import Caller
from bot.commands.recap_sections import Section, gaps_of, reason_of, sections_of
from bot.commands.reply import Block, Button, Reply, Shape, block, quiet, strong, warning
from bot.commands.wording import counted, day
from memory.access.viewer import Viewer
from memory.briefs.meetings import list_meetings
from memory.briefs.recap import Recap, gather_recap
from memory.briefs.scope import Request, Scope, note_recap, parse_request, since_last_seen
from memory.db.columns import now
from memory.errors import NotFoundError
from memory.facts.reads import Fact
from memory.periods import BEGINNING

# Within one Slack message (50 blocks) and one Discord message (6,000 characters), links included.
PAGE_CHARS = 4800
PAGE_BLOCKS = 36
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


def more(caller: Caller, bookmark: str) -> Reply:
    """What the More button runs."""
    try:
        page, meeting_id, start, end, *channel_ids = map(int, bookmark.split(":"))
        times = [datetime.fromtimestamp(0, UTC) + timedelta(microseconds=moment) for moment in (start, end)]
    except (ValueError, OverflowError):
        raise NotFoundError("That recap is gone. Ask for it again.") from None
    if not meeting_id:
        return recap_of(caller, Scope(times[0], times[1], frozenset(channel_ids) or None), page)
    with caller.memory.store.read() as connection:
        meeting = next(
            (one for one in list_meetings(connection, caller.viewer) if one.id == meeting_id), None
        )
    if meeting is None:
        raise NotFoundError("That recap is gone. Ask for it again.")
    return recap_of(caller, Scope.of_meeting(meeting), page)


def recap_of(caller: Caller, scope: Scope, page: int | None = 0) -> Reply:
    """With no page, the whole of it."""
    return word_recap(caller, gather_recap(caller.memory, caller.viewer, scope), page)


def word_recap(caller: Caller, gathered: Recap, page: int | None = 0) -> Reply:
    viewer = caller.viewer
    sections = sections_of(gathered, viewer)
    gaps = "; ".join(gaps_of(gathered.gaps))
    if not any(section.entries for section in sections):
        blocks = [
            block(Shape.TEXT, _quiet_line(gathered, viewer), gaps and warning(f" Not covered: {gaps}."))
        ]
    else:
        blocks = [*_header(gathered, viewer), *_body(sections, gathered.scope, page)]
        blocks += [block(Shape.TEXT, warning("Not covered: "), f"{gaps}.")] if gaps else []
    return Reply(blocks, _recap_json(gathered, viewer) | {"text": Reply(blocks).text})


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
        others = f" and {counted(len(rest), 'other')}" if (rest := speakers[SHOWN_SPEAKERS:]) else ""
        minutes = max(round((scope.end - scope.start) / timedelta(minutes=1)), 1)
        details = [counted(minutes, "minute"), ", ".join(speakers[:SHOWN_SPEAKERS]) + others]
    if scope.namesakes:
        details.append(f"the latest of {scope.namesakes + 1} meetings that match")
    title = strong(f"Recap of {_title(gathered, viewer)}")
    return [block(Shape.TEXT, title), block(Shape.NOTE, " · ".join(details))]


def _body(sections: list[Section], scope: Scope, page: int | None) -> list[Block]:
    pages = [sections] if page is None else list(_pages(sections))
    number = min(max(page or 0, 0), len(pages) - 1)
    blocks = [
        line
        for section in pages[number]
        if section.entries
        for line in (block(Shape.HEADING, section.heading), *(b for entry in section.entries for b in entry))
    ]
    if left := sum(len(section.entries) for later in pages[number + 1 :] for section in later):
        button = Button("More", "recap-more", _bookmark(scope, number + 1))
        blocks.append(block(Shape.TEXT, quiet(f"{left:,} more not shown."), buttons=(button,)))
    return blocks


def _pages(sections: list[Section]) -> Iterator[list[Section]]:
    """The sections take turns, so that a long one cannot crowd out the others."""
    turns = sorted(
        (position // section.share, number, position)
        for number, section in enumerate(sections)
        for position in range(len(section.entries))
    )
    page = [replace(section, entries=[]) for section in sections]
    chars = blocks = 0
    for _, number, position in turns:
        entry = sections[number].entries[position]
        size = sum(len(span.text) + len(span.url or "") for line in entry for span in line.spans)
        if blocks and (chars + size > PAGE_CHARS or blocks + len(entry) > PAGE_BLOCKS):
            yield page
            page, chars, blocks = [replace(section, entries=[]) for section in sections], 0, 0
        page[number].entries.append(entry)
        chars, blocks = chars + size, blocks + len(entry)
    yield page


def _bookmark(scope: Scope, page: int) -> str:
    times = [round(moment.timestamp() * 1e6) for moment in (scope.start, scope.end)]
    parts = [page, scope.meeting.id if scope.meeting else 0, *times, *sorted(scope.channel_ids or ())]
    return ":".join(map(str, parts))


def _recap_json(gathered: Recap, viewer: Viewer) -> Json:
    def with_replaced(fact: Fact) -> Json:
        return fact_json(fact) | {
            "replaced": [fact_json(gathered.linked[id_]) for id_ in fact.standing.replaces[:1]]
        }

    return {
        "title": _title(gathered, viewer),
        "since": gathered.scope.start.isoformat(),
        "until": gathered.scope.end.isoformat(),
        "messages": gathered.message_count,
        "speakers": gathered.speakers,
        "for_you": [
            {"why": one.reason.why, "reason": reason_of(one.reason)}
            | (
                {"fact": fact_json(one.about)}
                if isinstance(one.about, Fact)
                else {"message": message_json(one.about)}
            )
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
                "gist": message_json(topic.gist_message, topic.gist),
            }
            for topic in gathered.topics
        ],
        "not_covered": list(gaps_of(gathered.gaps)),
    }
