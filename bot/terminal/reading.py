"""`teamlore facts`, `why` and `status`."""

import click

from bot.commands import facts as fact_commands
from bot.commands.status import status as report_status
from bot.terminal.options import as_option, caller_for, channel_option, json_option, open_memory
from bot.terminal.render import show
from memory.facts.vocabulary import Kind


@click.command()
@click.option("--all", "everything", is_flag=True, help="Archived, invalidated and withdrawn ones too.")
@click.option("--kind", type=click.Choice(Kind, case_sensitive=False))
@as_option
@channel_option
@json_option
def facts(
    everything: bool, kind: Kind | None, person: str | None, channel: str | None, as_json: bool
) -> None:
    caller = caller_for(open_memory(), person, channel)
    show(fact_commands.facts(caller, everything=everything, kind=kind), as_json=as_json)


@click.command()
@click.argument("label", metavar="ID")
@as_option
@json_option
def why(label: str, person: str | None, as_json: bool) -> None:
    show(fact_commands.why(caller_for(open_memory(), person), label), as_json=as_json)


@click.command()
@as_option
@json_option
def status(person: str | None, as_json: bool) -> None:
    show(report_status(caller_for(open_memory(), person)), as_json=as_json)
