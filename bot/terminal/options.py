"""What the terminal's commands share: the memory, who is asking, and their options."""

import click

from bot.commands.caller import Caller
from config.settings import Settings
from memory.access.viewer import find_channels, find_person, operator_viewer, person_viewer
from memory.bootstrap import Memory
from memory.errors import BadInputError
from memory.llm.client import Llm

as_option = click.option(
    "--as", "person", metavar="USER", help="Act as this person (id or handle), with their access."
)
channel_option = click.option("--channel", metavar="CHANNEL", help="Look in this channel only.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def open_memory() -> Memory:
    """Closed when the command ends."""
    memory = Memory(Settings())
    click.get_current_context().call_on_close(memory.close)
    return memory


def say_if_empty(memory: Memory) -> None:
    """Or a new user, or one with the wrong TEAMLORE_HOME, would take "nothing" for an answer."""
    if not caller_for(memory).viewer.channel_ids:
        click.echo("Nothing is recorded yet. Start with `teamlore import` or `teamlore setup`.", err=True)


def required_llm(memory: Memory) -> Llm:
    if memory.llm is None:
        raise BadInputError("This needs an LLM. Set TEAMLORE_LLM_MODEL.")
    return memory.llm


def caller_for(memory: Memory, person: str | None = None, channel: str | None = None) -> Caller:
    """The terminal is the operator, and reads everything, unless a person is named."""
    with memory.store.read() as connection:
        if person is None:
            viewer = operator_viewer(connection, memory.settings)
        else:
            viewer = person_viewer(connection, memory.settings, find_person(connection, person))
        if channel is not None:
            viewer = viewer.within(find_channels(connection, viewer, channel))
    return Caller(memory, viewer)
