"""`teamlore export`."""

from pathlib import Path

import click

from bot.exporters.decision_log import decision_log
from bot.exporters.json_lines import diary_lines
from bot.terminal.options import as_option, caller_for, channel_option, open_memory
from memory.errors import BadInputError

WRITERS = {"jsonl": diary_lines, "markdown": decision_log}
MARKDOWN_SUFFIXES = (".md", ".markdown")


@click.command()
@click.argument("path", required=False, type=click.Path(path_type=Path, dir_okay=False))
@click.option(
    "--format", "form", type=click.Choice(list(WRITERS)), help="By default, as PATH ends; else jsonl."
)
@as_option
@channel_option
def export(path: Path | None, form: str | None, person: str | None, channel: str | None) -> None:
    """jsonl is every message, which `teamlore import` reads again. markdown is a decision log.

    Without a PATH, it goes to standard output.
    """
    if path and path.exists():
        raise BadInputError(f"{path} already exists. Choose a new name.")
    caller = caller_for(open_memory(), person, channel)
    write = WRITERS[form or ("markdown" if path and path.suffix.lower() in MARKDOWN_SUFFIXES else "jsonl")]
    with caller.memory.store.read() as connection:
        if path is None:
            click.open_file("-", "w", encoding="utf-8").writelines(write(connection, caller.viewer))
            return
        with path.open("x", encoding="utf-8") as file:
            try:
                file.writelines(write(connection, caller.viewer))
                file.flush()
            except BaseException:
                path.unlink()  # half an export would pass for a whole one
                raise
    click.echo(f"Wrote {path}.", err=True)
