"""`teamlore panel`."""

import sys
import threading
from contextlib import suppress

import click

from bot.commands import panel as commands
from bot.terminal.options import as_option, caller_for, json_option, open_memory
from bot.terminal.render import show


@click.command()
@click.option("--link", is_flag=True, help="Only print a sign-in link, for a panel that is running already.")
@as_option
@json_option
def panel(link: bool, person: str | None, as_json: bool) -> None:
    """`teamlore serve` runs it too."""
    memory = open_memory()
    caller = caller_for(memory, person)
    if link:
        show(commands.panel(caller), as_json=as_json)
        return
    from bot.service.logs import start_logging
    from bot.web.server import start_panel
    from config.service import LogSettings
    from workers.runner import Runner

    start_logging(LogSettings())
    with start_panel(memory), Runner(memory).running(), suppress(KeyboardInterrupt):
        show(commands.panel(caller), as_json=as_json)
        sys.stdout.flush()
        click.echo("Press Ctrl+C to stop.", err=True)
        threading.Event().wait()
