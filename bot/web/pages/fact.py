"""One fact: its quotes in context, its chain and its history, and the verdicts on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel
from sqlalchemy import Connection, select

from bot.web.staleness import require_unchanged
from bot.web.visit import Done, View, Visit
from memory.access.viewer import Viewer
from memory.db.columns import among
from memory.diary.reads import Message, list_messages
from memory.diary.tables import messages
from memory.drafts.reads import list_uses
from memory.drafts.tables import draft_citations
from memory.entities.tables import mentions
from memory.errors import NotFoundError
from memory.facts.history import read_log
from memory.facts.reads import Evidence, Fact, get_fact, get_facts
from memory.facts.tables import fact_evolution_log, fact_links
from memory.facts.verdicts import Verdicts, may_rule_on
from memory.facts.vocabulary import Relation, fact_label, parse_fact_label

NEIGHBOURING_MESSAGES = 2
SHOWN_QUOTES = 20
SHOWN_OF_CHAIN = 30
SHOWN_CHANGES = 50


class Ruling(BaseModel):
    label: str
    verdict: str
    seen: str
    text: str = ""  # a reason, or the right statement
    is_misread: bool = False
    rival: str | None = None
    rival_seen: str = ""


VERDICTS: dict[str, tuple[str, Callable[[Verdicts, Ruling], int | None]]] = {
    "correct": ("Corrected.", lambda fact, form: fact.correct(form.text)),
    "archive": ("Archived.", lambda fact, form: fact.archive(form.text)),
    "invalidate": ("Invalidated.", lambda fact, form: fact.invalidate(form.text, is_misread=form.is_misread)),
    "restore": ("Restored.", lambda fact, _form: fact.restore()),
    "report": ("Sent to the admins for review.", lambda fact, form: fact.report(form.text)),
    "dismiss": ("Left as it is.", lambda fact, _form: fact.dismiss_reports()),
    "uphold": ("Upheld.", lambda fact, _form: fact.uphold()),
    "keep-both": ("Both stand.", lambda fact, _form: fact.keep_both()),
}


@dataclass(frozen=True, slots=True)
class Line:
    message: Message
    quote: str = ""


def page(visit: Visit) -> View:
    viewer = visit.viewer
    with visit.memory.store.read() as connection:
        fact = get_fact(connection, viewer, parse_fact_label(visit.given["label"]))
        evidence = [*fact.evidence[:SHOWN_QUOTES], *filter(None, [fact.completion])]
        return View(
            "fact",
            fact.label,
            fact=fact,
            conversations=_in_context(connection, viewer, evidence),
            chain=_chain(connection, viewer, fact),
            related=_related(connection, viewer, fact),
            history=read_log(connection, viewer, fact_evolution_log.c.fact_id == fact.id, SHOWN_CHANGES),
            entities=visit.entities(connection).of_facts(mentions.c.fact_id == fact.id),
            uses=list_uses(connection, viewer, draft_citations.c.fact_id == fact.id),
            may_rule=may_rule_on(viewer, fact),
        )


def rule_on(visit: Visit) -> Done:
    form = visit.parse(Ruling)
    if form.verdict not in VERDICTS:
        raise NotFoundError("There is no such verdict.")
    notice, action = VERDICTS[form.verdict]
    with visit.memory.store.write() as connection:
        verdicts = Verdicts.on(connection, visit.viewer, parse_fact_label(form.label))
        require_unchanged(verdicts.fact, form.seen)
        if form.rival:
            require_unchanged(
                get_fact(connection, visit.viewer, parse_fact_label(form.rival)), form.rival_seen
            )
        corrected = action(verdicts, form)
    return Done(notice, f"/facts/{fact_label(corrected)}" if corrected else None)


def _in_context(connection: Connection, viewer: Viewer, evidence: Sequence[Evidence]) -> list[list[Line]]:
    """Each conversation that was quoted, with a few messages around the quotes."""
    quotes = {item.message.id: item.quote for item in evidence}
    windows = {item.message.window_id for item in evidence if item.message.window_id}
    around = list_messages(connection, viewer, among(messages.c.window_id, windows))
    conversations = [[message for message in around if message.window_id == window] for window in windows]
    conversations += [[item.message] for item in evidence if not item.message.window_id]
    shown = []
    for said in conversations:
        quoted = [place for place, message in enumerate(said) if message.id in quotes]
        near = said[max(quoted[0] - NEIGHBOURING_MESSAGES, 0) : quoted[-1] + NEIGHBOURING_MESSAGES + 1]
        shown.append([Line(message, quotes.get(message.id, "")) for message in near])
    return sorted(shown, key=lambda lines: lines[0].message.said_at)


def _chain(connection: Connection, viewer: Viewer, fact: Fact) -> list[Fact]:
    """Newest first."""
    standing = fact.standing
    ends = get_facts(connection, viewer, filter(None, [standing.head, standing.replaced_by]))
    earlier = [one for end in ends.values() for one in end.standing.replaces[:SHOWN_OF_CHAIN]]
    ids = {fact.id, *ends, *earlier, *standing.replaces[:SHOWN_OF_CHAIN]}
    return sorted(get_facts(connection, viewer, ids).values(), key=lambda one: (one.said_at, one.id))[::-1]


def _related(connection: Connection, viewer: Viewer, fact: Fact) -> dict[str, list[Fact]]:
    def linked(relation: Relation) -> Sequence[int]:
        targets = select(fact_links.c.target_id).filter_by(source_id=fact.id, relation=relation)
        return connection.scalars(targets.where(~fact_links.c.is_severed)).all()

    groups: dict[str, Sequence[int | None]] = {
        "Disputed by": fact.standing.disputes,
        "Part of": [fact.standing.folded_into],
        "Because of": linked(Relation.BECAUSE_OF),
        "Requires": linked(Relation.REQUIRES),
    }
    found = {title: get_facts(connection, viewer, filter(None, ids)) for title, ids in groups.items()}
    return {title: list(others.values()) for title, others in found.items() if others}
