"""`teamlore forget`."""

import re
import shlex
import sys

import click
from sqlalchemy import ColumnElement, Connection, func, select

from bot.commands.recording import erased_reply
from bot.commands.reply import Block, Reply, Shape, block, code
from bot.commands.wording import counted
from bot.terminal.catching_up import catch_up
from bot.terminal.options import open_memory
from bot.terminal.render import show
from memory.access.tables import people, workspaces
from memory.access.viewer import Viewer, find_channel, find_person, operator_viewer
from memory.briefs.identity import identity_of
from memory.db.columns import among
from memory.diary.erasure import erase_messages, forget_person, purge_channel
from memory.diary.events import Platform
from memory.diary.tables import EventKind, messages
from memory.errors import BadInputError, NotFoundError
from memory.facts.reads import get_fact
from memory.facts.vocabulary import parse_fact_label

_PLACES = {Platform.SLACK: "Slack", Platform.DISCORD: "Discord", Platform.FILES: "transcripts and files"}


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--person", metavar="USER", help="Everything that this person has said.")
@click.option(
    "--channel", metavar="CHANNEL", help="Everything in this channel or, with ids, where to find them."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def forget(ids: tuple[str, ...], person: str | None, channel: str | None, yes: bool) -> None:
    """An ID is a message's source id, or a fact's id to erase all its evidence.

    This cannot be undone, and importing again does not bring the words back.
    """
    if bool(person) == bool(ids or channel):
        raise BadInputError("Say what to forget: ids, --person or --channel.")
    memory = open_memory()
    with memory.store.read() as connection:
        viewer = operator_viewer(connection, memory.settings)
        person_id = find_person(connection, person) if person else None
        channel_id = find_channel(connection, viewer, channel) if channel else None
        which: ColumnElement[bool]
        if ids:
            which = among(
                messages.c.id, [m for id_ in ids for m in _messages_of(connection, viewer, id_, channel_id)]
            )
        else:
            which = messages.c.author_id == person_id if person_id else messages.c.channel_id == channel_id
        count = connection.scalar(select(func.count()).where(which, ~messages.c.is_erased)) or 0
    if not yes and sys.stdin.isatty():
        click.confirm(f"Erase {counted(count, 'message')} for good?", abort=True, err=True)
    with memory.store.write() as connection:
        if person_id:
            erased = forget_person(connection, person_id)
        elif channel_id and not ids:
            erased = purge_channel(connection, channel_id)
        else:
            erased = erase_messages(connection, which, EventKind.FORGOTTEN)
        namesakes = _namesakes(connection, person_id) if person_id else []
    show(Reply([*erased_reply(erased).blocks, *namesakes]))
    catch_up(memory)


def _namesakes(connection: Connection, person_id: int) -> list[Block]:
    """A name is no proof of who spoke, and erasure is for good, so the operator decides."""
    identity = identity_of(connection, person_id)
    is_alike = among(people.c.id, identity.person_ids)
    for name in (people.c.name, people.c.handle):
        is_alike |= func.lower(name) == func.lower(identity.name)
    others = connection.execute(
        select(people.c.external_id, people.c.name, workspaces.c.platform, func.count())
        .select_from(messages.join(people).join(workspaces))
        .where(is_alike, ~messages.c.is_erased)
        .group_by(people.c.id, workspaces.c.platform)
        .order_by(people.c.id)
    )
    lines = [
        block(
            Shape.ITEM,
            f"{name}, {counted(count, 'message')} in {_PLACES[platform]}: ",
            code(f"teamlore forget --person {shlex.quote(external_id)}"),
        )
        for external_id, name, platform, count in others
    ]
    return [block(Shape.HEADING, "Not erased, and perhaps the same person"), *lines] if lines else []


def _messages_of(connection: Connection, viewer: Viewer, given: str, channel_id: int | None) -> list[int]:
    here = viewer.reads(messages.c.channel_id) if channel_id is None else messages.c.channel_id == channel_id
    found = connection.scalars(select(messages.c.id).where(here, messages.c.source_id == given)).all()
    if len(found) > 1:
        raise BadInputError(f"Several channels have a message {given}. Say which with --channel.")
    if found:
        return list(found)
    if re.fullmatch(r"[Ff]\d+", given):
        return [item.message.id for item in get_fact(connection, viewer, parse_fact_label(given)).evidence]
    raise NotFoundError(f"There is no message {given}. Nothing was erased.")
