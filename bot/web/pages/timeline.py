"""Decisions in time, with replacements drawn and what is still open marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, select, true

from bot.web.pages.choices import channel_names
from bot.web.pages.facts import Filters, conditions_of
from bot.web.visit import View, Visit
from memory.access.viewer import Viewer
from memory.briefs.questions import OpenQuestion, open_questions
from memory.db.columns import among
from memory.diary.reads import list_messages
from memory.diary.tables import messages
from memory.facts.browse import FactPage, browse_facts
from memory.facts.reads import Fact, get_fact, get_facts
from memory.facts.tables import fact_source_links, facts
from memory.facts.vocabulary import Kind, Status

PAGE_SIZE = 40
LANES = 5
MESSAGES_SEARCHED_FOR_QUESTIONS = 400

Stroke = Literal["start", "through", "end"]


@dataclass(frozen=True, slots=True)
class Moment:
    at: datetime
    fact: Fact | None = None
    question: OpenQuestion | None = None
    strokes: list[tuple[int, Stroke]] = field(default_factory=list)  # of replacements' lines, by lane


def page(visit: Visit) -> View:
    filters, viewer = visit.parse(Filters), visit.viewer
    with visit.memory.store.read() as connection:
        conditions = [
            facts.c.kind.in_([Kind.DECISION, Kind.CONSTRAINT, Kind.COMMITMENT]),
            facts.c.status != Status.WITHDRAWN,
            *conditions_of(visit, connection, filters),
        ]
        listed = browse_facts(connection, viewer, conditions, size=PAGE_SIZE, before=filters.before)
        # What a decision replaced is shown however old it is, so that every line has both its ends.
        replaced = get_facts(
            connection, viewer, {id_ for f in listed.facts for id_ in f.standing.replaces[:1]}
        )
        channels = channel_names(connection, viewer)
        questions = [] if filters.entity else _open_during(connection, viewer, filters, listed)
    shown = {fact.id: fact for fact in listed.facts} | replaced
    moments = [Moment(fact.said_at, fact) for fact in shown.values()]
    moments += [Moment(one.message.said_at, question=one) for one in questions]
    moments.sort(key=lambda moment: (moment.at, moment.fact.id if moment.fact else 0), reverse=True)
    _draw_replacements(moments)
    return View(
        "timeline", "Timeline", moments=moments, older=listed.older, filters=filters, channels=channels
    )


def _open_during(
    connection: Connection, viewer: Viewer, filters: Filters, page: FactPage
) -> list[OpenQuestion]:
    """Among the last messages of the time that this page covers."""
    during = messages.c.channel_id == filters.channel if filters.channel else true()
    if page.older and page.facts:
        during &= messages.c.said_at >= page.facts[-1].said_at
    if filters.before:
        during &= messages.c.said_at < get_fact(connection, viewer, filters.before).said_at
    said = list_messages(connection, viewer, during, MESSAGES_SEARCHED_FOR_QUESTIONS)
    cited = select(fact_source_links.c.message_id).where(
        among(fact_source_links.c.message_id, [m.id for m in said])
    )
    return open_questions(connection, viewer, said, set(connection.scalars(cited)))


def _draw_replacements(moments: Sequence[Moment]) -> None:
    """Each line takes the nearest free lane. With none free, the fact's mark still names its successor."""
    rows = {moment.fact.id: row for row, moment in enumerate(moments) if moment.fact}
    spans = sorted(
        (rows[successor], row)
        for row, moment in enumerate(moments)
        if moment.fact and (successor := moment.fact.standing.replaced_by) and rows.get(successor, row) < row
    )
    busy_until = [0] * LANES
    for start, end in spans:
        lane = next((lane for lane in range(LANES) if busy_until[lane] <= start), None)
        if lane is not None:
            busy_until[lane] = end
            for row in range(start, end + 1):
                moments[row].strokes.append(
                    (lane, "start" if row == start else "end" if row == end else "through")
                )
