"""`teamlore retry` and `teamlore reprocess`."""

import click
from sqlalchemy import Connection, func, select

from bot.commands.reply import say
from bot.commands.spending import forecast
from bot.commands.status import status
from bot.commands.wording import counted
from bot.terminal.catching_up import last_failure
from bot.terminal.options import caller_for, channel_option, open_memory, required_llm
from bot.terminal.render import show
from memory.bootstrap import Memory
from memory.consolidation.llm.estimate import estimate
from memory.consolidation.reprocess import read_by_others, relink
from memory.db.columns import among
from memory.diary.tables import WindowState, windows
from memory.diary.windows import Urgency, reopen_where
from memory.errors import ModelError
from memory.facts.tables import fact_links, facts
from memory.llm.access import for_model


@click.command()
def retry() -> None:
    """Waiting work is done too."""
    memory = open_memory()
    with memory.store.write() as connection:
        reopen_where(connection, windows.c.state == WindowState.FAILED, Urgency(is_backlog=True))
    _finish(memory, "retry")
    show(status(caller_for(memory)))


@click.command()
@channel_option
@click.option("--all", "everything", is_flag=True, help="Also what another LLM, or an older prompt, read.")
@click.option("--estimate", "only_estimate", is_flag=True, help="Say what it would cost, and stop.")
def reprocess(channel: str | None, everything: bool, only_estimate: bool) -> None:
    """Missed facts and links are added. Facts that the LLM does not find go to `teamlore review`.

    People's verdicts stand, and local-only channels are left alone.
    """
    memory = open_memory()
    llm, viewer = required_llm(memory), caller_for(memory, channel=channel).viewer
    current = memory.extractor().name if everything else None
    with memory.store.read() as connection:
        channel_ids = for_model(connection, viewer).channel_ids
        outdated = read_by_others(channel_ids, current)
        click.echo(forecast(estimate(connection, outdated), llm), err=not only_estimate)
        before = _counts(connection)
    if only_estimate:
        return
    with memory.store.write() as connection:
        failed = (windows.c.state == WindowState.FAILED) & among(windows.c.channel_id, channel_ids)
        reopened = reopen_where(connection, outdated | failed, Urgency(is_backlog=True))
    _finish(memory, "reprocess")
    relink(memory, channel_ids)
    with memory.store.read() as connection:
        made, linked, doubted = (
            max(now - then, 0) for now, then in zip(_counts(connection), before, strict=True)
        )
    outcome = f"{counted(made, 'new fact')}, {counted(linked, 'new link')}, {doubted:,} sent to review"
    show(say(f"Read {counted(reopened, 'conversation')} again: {outcome}."))


def _finish(memory: Memory, command: str) -> None:
    failure = last_failure(memory)
    if failure:
        raise ModelError(f"{failure} Nothing is lost; run `teamlore {command}` again to finish.")


def _counts(connection: Connection) -> list[int]:
    """Of facts, links and doubted facts."""
    count = select(func.count())
    queries = (count.select_from(facts), count.select_from(fact_links), count.where(facts.c.is_doubted))
    return [connection.scalar(query) or 0 for query in queries]
