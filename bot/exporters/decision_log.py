"""The facts as a Markdown decision log, oldest first."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from bot.commands.wording import details_of, source_of
from bot.exporters.markdown import escaped, inline
from memory.access.viewer import Viewer
from memory.facts.reads import Fact, get_facts, in_order_said
from memory.facts.tables import facts
from memory.facts.vocabulary import Status, fact_label

FACTS_PER_BATCH = 500


def decision_log(connection: Connection, viewer: Viewer) -> Iterator[str]:
    yield "# Decision log\n"
    month = None
    for fact in _once_true(connection, viewer):
        if month != (month := f"{fact.said_at.astimezone(viewer.timezone):%B %Y}"):
            yield f"\n## {month}\n"
        yield _entry(fact, viewer)


def _once_true(connection: Connection, viewer: Viewer) -> Iterator[Fact]:
    ids = select(facts.c.id).where(viewer.reads(facts.c.channel_id)).order_by(facts.c.said_at, facts.c.id)
    for batch in connection.scalars(ids.execution_options(yield_per=FACTS_PER_BATCH)).partitions():
        for fact in get_facts(connection, viewer, batch).values():
            if fact.status in (Status.ACTIVE, Status.ARCHIVED) and not fact.standing.folded_into:
                yield fact


def _entry(fact: Fact, viewer: Viewer) -> str:
    statement = escaped(fact.statement).strip()
    details = "".join(map(inline, details_of(fact, viewer)))
    if replaced := fact.standing.replaces:
        details += f" · replaces {', '.join(map(fact_label, replaced))}"
    heading = statement if fact.status is Status.ACTIVE else f"~~{statement}~~"
    quotes = (
        f"> “{escaped(item.quote)}” — {inline(source_of(item.message, viewer))}"
        for item in in_order_said(fact.evidence)
    )
    return "".join(f"\n{block}\n" for block in (f"### {fact.label}: {heading}", details, *quotes))
