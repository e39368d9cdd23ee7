"""The assistants, and what people follow and are sent."""

from dataclasses import replace

import click

from bot.commands import checking, following, meetings
from bot.commands.caller import Caller
from bot.commands.who import who as find_who
from bot.terminal.options import as_option, caller_for, channel_option, json_option, open_memory
from bot.terminal.render import show
from memory.access.viewer import find_channel

person_option = click.option("--as", "person", metavar="USER", required=True, help="Whose (id or handle).")
place_option = click.option("--channel", metavar="CHANNEL", required=True, help="In which channel.")


@click.command()
@click.argument("words", metavar="PLAN", nargs=-1, required=True)
@as_option
@channel_option
@json_option
def check(words: tuple[str, ...], person: str | None, channel: str | None, as_json: bool) -> None:
    show(checking.check(caller_for(open_memory(), person, channel), " ".join(words)), as_json=as_json)


@click.command()
@click.argument("role")
@click.argument("words", metavar="PLAN", nargs=-1, required=True)
@as_option
@json_option
def rehearse(role: str, words: tuple[str, ...], person: str | None, as_json: bool) -> None:
    show(checking.rehearse(caller_for(open_memory(), person), role, " ".join(words)), as_json=as_json)


@click.command()
@click.argument("words", metavar="TOPIC", nargs=-1, required=True)
@as_option
@channel_option
@json_option
def who(words: tuple[str, ...], person: str | None, channel: str | None, as_json: bool) -> None:
    show(find_who(caller_for(open_memory(), person, channel), " ".join(words)), as_json=as_json)


@click.command()
@as_option
@channel_option
@json_option
def todo(person: str | None, channel: str | None, as_json: bool) -> None:
    """Everyone's, unless --as names a person."""
    show(following.todo(caller_for(open_memory(), person, channel), limit=None), as_json=as_json)


@click.command()
@click.argument("words", metavar="[TOPIC]", nargs=-1)
@person_option
@json_option
def follow(words: tuple[str, ...], person: str, as_json: bool) -> None:
    """With no topic, it lists them."""
    show(following.follow(caller_for(open_memory(), person), " ".join(words)), as_json=as_json)


@click.command()
@click.argument("words", metavar="TOPIC", nargs=-1, required=True)
@person_option
def unfollow(words: tuple[str, ...], person: str) -> None:
    show(following.unfollow(caller_for(open_memory(), person), " ".join(words)))


@click.command()
@click.argument("words", metavar="[daily|weekly|off|reminders on|reminders off]", nargs=-1)
@person_option
@json_option
def digest(words: tuple[str, ...], person: str, as_json: bool) -> None:
    """They go by direct message while `teamlore serve` runs."""
    show(following.digest(caller_for(open_memory(), person), " ".join(words)), as_json=as_json)


@click.command()
@click.argument("action", metavar="start|end")
@click.argument("words", metavar="[TITLE]", nargs=-1)
@place_option
@as_option
def meeting(action: str, words: tuple[str, ...], channel: str, person: str | None) -> None:
    show(meetings.meeting(_caller_in(channel, person), action, " ".join(words)))


@click.command()
@click.argument("setting", metavar="[on|off]", default="")
@place_option
@as_option
def warnings(setting: str, channel: str, person: str | None) -> None:
    show(checking.warnings(_caller_in(channel, person), setting))


def _caller_in(channel: str, person: str | None) -> Caller:
    caller = caller_for(open_memory(), person)
    with caller.memory.store.read() as connection:
        return replace(caller, channel_id=find_channel(connection, caller.viewer, channel))
