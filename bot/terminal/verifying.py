"""`teamlore verify`."""

import click

from bot.commands.wording import counted
from bot.terminal.options import open_memory
from memory.errors import StoreError
from memory.verify import find_faults


@click.command()
def verify() -> None:
    with open_memory().store.read() as connection:
        faults = list(find_faults(connection))
    click.echo("\n".join(faults) or "The log, facts, evidence and indexes agree.")
    if faults:
        raise StoreError(f"Found {counted(len(faults), 'fault')}.")
