"""`teamlore doctor`."""

from collections.abc import Iterator
from dataclasses import asdict

import click
from sqlalchemy.exc import DatabaseError

from bot.commands.diagnoses import Diagnosis
from bot.commands.refusals import explain
from bot.commands.reply import Reply, Shape, block, quiet, strong, warning
from bot.commands.wording import counted
from bot.live.bots import check_platforms
from bot.service import checks
from bot.terminal.options import json_option, open_memory
from bot.terminal.render import print_json, show
from config.settings import Settings
from memory.errors import StoreError, TeamloreError


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Exits 0 only if it finds no fault."""
    diagnoses = []
    for diagnosis in _examine(Settings()):
        diagnoses.append(diagnosis)
        if not as_json:
            show(_worded(diagnosis))
    if as_json:
        print_json([asdict(diagnosis) for diagnosis in diagnoses])
    if faults := sum(diagnosis.fix is not None for diagnosis in diagnoses):
        raise TeamloreError(f"Found {counted(faults, 'fault')}.")


def _examine(settings: Settings) -> Iterator[Diagnosis]:
    try:
        memory = open_memory()
    except (DatabaseError, OSError, StoreError) as error:
        server = "Start PostgreSQL, or correct TEAMLORE_DATABASE_URL."
        folder = (
            "Check TEAMLORE_HOME. If the file is damaged, move it away and use `teamlore restore-backup`."
        )
        yield Diagnosis(
            "Store", explain(error) or "cannot be opened", server if settings.database_url else folder
        )
    else:
        yield Diagnosis(
            "Store", "SQLite, in the data folder" if memory.store.is_sqlite else "PostgreSQL answers"
        )
        yield from checks.check_work(memory)
        yield from checks.check_chroma(memory)
        yield from checks.check_embedder(memory)
        yield from checks.check_local_model(memory)
        yield from checks.check_llm(memory)
    yield from checks.check_folder(settings)
    yield from checks.check_redis(settings)
    yield from check_platforms()


def _worded(diagnosis: Diagnosis) -> Reply:
    verdict = warning("FAULT  ") if diagnosis.fix else quiet("ok     ")
    line = block(Shape.TEXT, verdict, strong(f"{diagnosis.subject}: "), diagnosis.detail)
    return Reply([line, block(Shape.TEXT, f"       {diagnosis.fix}")] if diagnosis.fix else [line])
