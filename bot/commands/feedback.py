"""The Wrong and Share buttons."""

from sqlalchemy import Connection, func, select

from bot.commands.caller import Caller
from bot.commands.reply import Button, Reply, Shape, block, code, quiet, say, strong
from bot.commands.verdicts import invalidate
from bot.commands.wording import details_of, quote_block, statement_of
from config.settings import Settings
from memory.access.tables import channel_managers, people
from memory.access.viewer import channel_viewer, person_viewer
from memory.errors import NotAllowedError
from memory.facts.reads import get_fact, get_facts, in_order_said
from memory.facts.tables import reports
from memory.facts.verdicts import Verdicts, may_rule_on
from memory.facts.vocabulary import parse_fact_label
from memory.outbox import Notice, queue

SHARED_QUOTES = 2
MAX_ADMINS_TOLD = 10


def wrong(caller: Caller, label: str, reason: str) -> Reply:
    """Takes effect for an admin, or on someone's own words. From anyone else it goes to review."""
    viewer = caller.viewer
    with caller.memory.store.read() as connection:
        fact = get_fact(connection, viewer, parse_fact_label(label))
        may_rule = may_rule_on(viewer, fact)
        admins = [] if may_rule else _admins_of(connection, caller.memory.settings, fact.channel_id)
    if may_rule:
        return invalidate(caller, label, reason)
    with caller.memory.store.write() as connection:
        Verdicts.on(connection, viewer, fact.id).report(reason)
        report = connection.scalar(select(func.min(reports.c.id)).filter_by(fact_id=fact.id, is_closed=False))
        for admin in admins:
            queue(connection, Notice(f"report:{report}:{admin}", "review", person_id=admin))
    told = "The admins will be told" if admins else "It waits for review"
    return say("Thanks. ", code(fact.label), f" is reported as wrong. {told}, and it stands until one rules.")


def share(caller: Caller, label: str) -> Reply:
    """Worded afresh for the channel, so it carries no quote, link or mark that someone there cannot read."""
    with caller.memory.store.read() as connection:
        fact_id = get_fact(connection, caller.viewer, parse_fact_label(label)).id
        audience = channel_viewer(connection, caller.memory.settings, caller.here)
        fact = get_facts(connection, audience, [fact_id]).get(fact_id)
        sharer = connection.scalar(select(people.c.name).filter_by(id=caller.viewer.person_id))
    if fact is None:
        raise NotAllowedError("Not everyone here can read where that was said, so it was not shared.")
    buttons = (Button("Why", "why", fact.label), Button("Wrong", "wrong", fact.label))
    return Reply(
        [
            block(Shape.TEXT, strong(statement_of(fact))),
            block(Shape.NOTE, code(fact.label), " ", *details_of(fact, audience)),
            *(
                quote_block(item.message, audience, item.quote)
                for item in in_order_said(fact.evidence[:SHARED_QUOTES])
            ),
            block(Shape.NOTE, quiet(f"Shared by {sharer}"), buttons=buttons),
        ]
    )


def _admins_of(connection: Connection, settings: Settings, channel_id: int) -> list[int]:
    """Only those who can read the channel."""
    manages = people.c.id.in_(select(channel_managers.c.person_id))
    is_admin = people.c.is_admin | people.c.external_id.in_(settings.admins) | manages
    candidates = select(people.c.id).where(is_admin, people.c.is_active, ~people.c.is_bot)
    return [
        person_id
        for person_id in connection.scalars(candidates.order_by(people.c.id)).all()
        if channel_id in person_viewer(connection, settings, person_id).managed_ids
    ][:MAX_ADMINS_TOLD]
