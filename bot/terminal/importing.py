"""`teamlore import`."""

import re
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click

from bot.commands.reply import Block, Reply, Shape, block, quiet, strong, warning
from bot.commands.spending import forecast
from bot.commands.wording import counted
from bot.importers.ingest import Audience, Tally, ingest
from bot.importers.recognise import open_sources
from bot.terminal.catching_up import last_failure
from bot.terminal.options import caller_for, open_memory
from bot.terminal.render import progress_bars, show
from memory.access.viewer import find_channel
from memory.bootstrap import Memory
from memory.consolidation.llm.estimate import estimate
from memory.diary.masking import MAX_MESSAGE_CHARS, storable
from memory.diary.record import Effect
from memory.diary.tables import WindowState, windows
from memory.errors import BadInputError, ModelError
from memory.facts.reads import count_facts
from memory.facts.vocabulary import Status

LARGE_IMPORT = 200  # messages, from which an LLM's cost is estimated first

NAMED_SOURCES = 3
_EFFECTS = {
    Effect.NEW: "new",
    Effect.EDITED: "edited",
    Effect.DELETED: "deleted",
    Effect.UNCHANGED: "already known",
    Effect.KEPT_OUT: "kept out (erased before, or not being recorded)",
}


@click.command("import")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)
)
@click.option("--audience", metavar="CHANNEL|everyone", help="Who may read files that carry no permissions.")
@click.option("--date", "meeting_date", type=click.DateTime(["%Y-%m-%d"]), help="The day of a meeting.")
@click.option("--title", help="The title of a meeting.")
def import_(
    paths: tuple[Path, ...], audience: str | None, meeting_date: datetime | None, title: str | None
) -> None:
    """Reads Slack exports, DiscordChatExporter JSON, JSON Lines and meeting transcripts.

    Importing the same thing twice changes nothing, except that --date and --title correct a meeting.
    """
    started = time.monotonic()
    memory = open_memory()
    readers = _audience(memory, audience)
    tally, refusals = Tally(), []
    with progress_bars() as bars:
        task = bars.add_task("Reading messages", total=None)

        def report() -> None:
            bars.update(task, completed=tally.effects.total())

        for path in paths:
            try:
                day = meeting_date.date() if meeting_date else None
                for source in open_sources(
                    path, timezone=memory.settings.timezone, meeting_date=day, title=title
                ):
                    ingest(memory.store, source, tally, readers, report)
            except BadInputError as error:
                refusals.append(str(error))
    for problem in tally.problems:
        click.echo(storable(f"{problem.place}: {problem.problem}"), err=True)
    if tally.sources:
        _finish(memory, tally, started)
    if tally.unreadable:
        refusals.append(f"{counted(tally.unreadable, 'record')} could not be read. The rest was kept.")
    if refusals:
        raise BadInputError(storable("\n".join(refusals)))


def _audience(memory: Memory, name: str | None) -> Audience | None:
    if name is None or name.lower() == "everyone":
        return Audience() if name else None
    with memory.store.read() as connection:
        return Audience(find_channel(connection, caller_for(memory).viewer, name))


def _finish(memory: Memory, tally: Tally, started: float) -> None:
    before = _fact_counts(memory)
    _warn_of_cost(memory)
    failure = last_failure(memory)
    show(Reply([*_read(tally), *_kept(before, _fact_counts(memory), started), *_notes(tally)]))
    if failure:
        raise ModelError(
            f"{failure} The messages are stored and searchable; `teamlore retry` finishes the job."
        )


def _warn_of_cost(memory: Memory) -> None:
    if memory.llm:
        with memory.store.read() as connection:
            expected = estimate(connection, windows.c.state == WindowState.PENDING)
        if expected.messages >= LARGE_IMPORT:
            click.echo(f"{forecast(expected, memory.llm)} Ctrl-C stops; `teamlore retry` goes on.", err=True)


def _fact_counts(memory: Memory) -> dict[Status, int]:
    with memory.store.read() as connection:
        return count_facts(connection, caller_for(memory).viewer)


def _read(tally: Tally) -> list[Block]:
    effects = ", ".join(
        f"{tally.effects[effect]:,} {said}" for effect, said in _EFFECTS.items() if tally.effects[effect]
    )
    blocks = [
        block(
            Shape.TEXT,
            strong("Read     "),
            f"{counted(tally.effects.total(), 'message')} ({_sources(tally)})",
            effects and f": {effects}",
        )
    ]
    if tally.skipped:
        skipped = ", ".join(
            counted(count, re.sub(r"s\b", "", reason, count=1), reason)
            for reason, count in tally.skipped.most_common()
        )
        blocks.append(block(Shape.TEXT, strong("Skipped  "), skipped))
    if tally.cut:
        cut = f"{counted(tally.cut, 'message')} after the first {MAX_MESSAGE_CHARS:,} characters"
        blocks.append(block(Shape.TEXT, warning("Cut      "), cut))
    return blocks


def _sources(tally: Tally) -> str:
    named = tally.sources.most_common(NAMED_SOURCES)
    listed = ", ".join(name if count == 1 else f"{name} × {count}" for name, count in named)
    others = tally.sources.total() - sum(count for _, count in named)
    return f"{listed} and {others:,} more" if others else listed


def _kept(before: dict[Status, int], after: dict[Status, int], started: float) -> list[Block]:
    new = counted(max(sum(after.values()) - sum(before.values()), 0), "new fact")
    total = f"; {after[Status.ACTIVE]:,} now active, {after[Status.ARCHIVED]:,} outdated"
    return [
        block(Shape.TEXT, strong("Kept     "), new, total, quiet(f" ({time.monotonic() - started:.1f} s)"))
    ]


def _notes(tally: Tally) -> Sequence[Block]:
    notes = [block(Shape.TEXT, warning("Assumed  "), note) for note in tally.assumptions]
    notes += [block(Shape.TEXT, strong("Changed  "), f"It is now {meeting}") for meeting in tally.corrected]
    if tally.has_operator_only:
        advice = (
            "Files without permissions are the operator's alone until --audience names a channel or everyone."
        )
        notes.append(block(Shape.TEXT, quiet(advice)))
    return notes
