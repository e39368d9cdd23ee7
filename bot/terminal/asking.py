"""`teamlore ask`."""

import sys
from dataclasses import replace
from datetime import datetime, timedelta

import click
from pydantic import BaseModel, Field, ValidationError
from rich.live import Live
from rich.text import Text

from bot.commands.ask import ask as answer
from bot.commands.caller import Caller
from bot.commands.reply import Reply
from bot.terminal.catching_up import refresh_vectors
from bot.terminal.options import as_option, caller_for, channel_option, json_option, open_memory, say_if_empty
from bot.terminal.render import print_json, show
from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.db.columns import now
from memory.diary.masking import storable
from memory.errors import BadInputError, NotFoundError
from memory.periods import find_period
from memory.recall.question import Question


class BatchLine(BaseModel):
    question: str
    person: str | None = Field(default=None, alias="as")
    channel: str | None = None


@click.command()
@click.argument("words", metavar="QUESTION", nargs=-1)
@as_option
@channel_option
@json_option
@click.option("--as-of", metavar="DATE", help='Answer with what held then: 2026-03-01, "last month".')
@click.option("--explain", is_flag=True, help="Also show each stage's count and time.")
@click.option(
    "--batch", is_flag=True, help='Read {"question", "as"?, "channel"?} lines; print a reply for each.'
)
def ask(
    words: tuple[str, ...],
    person: str | None,
    channel: str | None,
    as_json: bool,
    as_of: str | None,
    explain: bool,
    batch: bool,
) -> None:
    if batch == bool(words):
        raise BadInputError("Give a question, or --batch.")
    memory = open_memory()
    refresh_vectors(memory)
    caller = caller_for(memory, person, channel)
    moment = _end_of(as_of, caller.viewer) if as_of is not None else None
    if batch:
        _answer_lines(memory, person, channel, moment, explain=explain)
    elif as_json or not (memory.llm and sys.stdout.isatty()):
        show(answer(caller, Question(" ".join(words), moment), explain=explain), as_json=as_json)
    else:
        show(_with_live_text(caller, Question(" ".join(words), moment), explain=explain))
    say_if_empty(memory)


def _end_of(words: str, viewer: Viewer) -> datetime:
    period = find_period(words, now().astimezone(viewer.timezone))
    if period is None or period.words != words.lower().strip():
        raise BadInputError(f'{words[:40]!r} is not a date. Try 2026-03-01, "3 March" or "last month".')
    return period.end - timedelta(microseconds=1)


def _with_live_text(caller: Caller, question: Question, *, explain: bool) -> Reply:
    """An LLM's sentences show as they come, and then give way to the whole reply."""
    text = Text()
    with Live(text, transient=True, auto_refresh=False) as live:

        def add(sentence: str) -> None:
            text.append(storable(sentence))
            live.refresh()

        return answer(replace(caller, on_text=add), question, explain=explain)


def _answer_lines(
    memory: Memory, person: str | None, channel: str | None, as_of: datetime | None, *, explain: bool
) -> None:
    """A line that cannot be answered still gets its reply line, so that the two streams stay in step."""
    for number, line in enumerate(click.open_file("-", encoding="utf-8-sig", errors="replace"), 1):
        if not line.strip():
            continue
        try:
            asked = BatchLine.model_validate_json(line)
            caller = caller_for(memory, person or asked.person, asked.channel or channel)
            print_json(answer(caller, Question(asked.question, as_of), explain=explain).data)
        except (ValidationError, BadInputError, NotFoundError) as error:
            problem = 'Expected {"question": "..."}.' if isinstance(error, ValidationError) else str(error)
            print(f"Line {number}: {problem}", file=sys.stderr)
            print_json({"found": False, "answer": problem, "facts": [], "messages": [], "error": problem})
