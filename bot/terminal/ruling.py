"""`teamlore remember`, `correct`, `archive`, `invalidate` and `restore`."""

from dataclasses import replace

import click

from bot.commands import verdicts
from bot.terminal.options import as_option, caller_for, json_option, open_memory
from bot.terminal.render import show
from memory.access.viewer import find_channel
from memory.diary.notes import notes_channel
from memory.errors import BadInputError
from memory.facts.vocabulary import Kind
from memory.index.embedding import embed_pending

label_argument = click.argument("label", metavar="ID")
words_argument = click.argument("words", metavar="TEXT", nargs=-1, required=True)


@click.command()
@words_argument
@click.option(
    "--channel", metavar="CHANNEL", help="Whose readers may know it. Without one, only the operator."
)
@click.option("--kind", type=click.Choice(Kind, case_sensitive=False))
@as_option
@json_option
def remember(
    words: tuple[str, ...], channel: str | None, kind: Kind | None, person: str | None, as_json: bool
) -> None:
    if person and not channel:
        raise BadInputError("With --as, say which channel the fact belongs to: --channel NAME.")
    memory = open_memory()
    viewer = caller_for(memory, person).viewer
    with memory.store.write() as connection:
        channel_id = find_channel(connection, viewer, channel) if channel else notes_channel(connection)
    caller = replace(caller_for(memory, person), channel_id=channel_id)
    show(verdicts.remember(caller, " ".join(words), kind), as_json=as_json)
    embed_pending(memory)


@click.command()
@label_argument
@words_argument
@as_option
@json_option
def correct(label: str, words: tuple[str, ...], person: str | None, as_json: bool) -> None:
    """A change of spelling keeps the id. Any other invalidates the fact and makes a new one."""
    memory = open_memory()
    show(verdicts.correct(caller_for(memory, person), label, " ".join(words)), as_json=as_json)
    embed_pending(memory)


@click.command()
@label_argument
@click.option("--reason", default="", help="Kept in the fact's history.")
@as_option
@json_option
def archive(label: str, reason: str, person: str | None, as_json: bool) -> None:
    show(verdicts.archive(caller_for(open_memory(), person), label, reason), as_json=as_json)


@click.command()
@label_argument
@click.option("--reason", required=True, help="Kept in the fact's history.")
@click.option("--misread", is_flag=True, help="The quoted words are right, and may still serve as an answer.")
@as_option
@json_option
def invalidate(label: str, reason: str, misread: bool, person: str | None, as_json: bool) -> None:
    caller = caller_for(open_memory(), person)
    show(verdicts.invalidate(caller, label, reason, is_misread=misread), as_json=as_json)


@click.command()
@label_argument
@as_option
@json_option
def restore(label: str, person: str | None, as_json: bool) -> None:
    show(verdicts.restore(caller_for(open_memory(), person), label), as_json=as_json)
