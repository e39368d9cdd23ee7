"""`teamlore ask`."""

import sys

import click
from pydantic import BaseModel, Field, ValidationError

from bot.commands.ask import ask as answer
from bot.terminal.catching_up import refresh_vectors
from bot.terminal.options import as_option, caller_for, channel_option, json_option, open_memory
from bot.terminal.render import print_json, show
from memory.bootstrap import Memory
from memory.errors import BadInputError, NotFoundError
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
@click.option(
    "--batch", is_flag=True, help='Read {"question", "as"?, "channel"?} lines; print a reply for each.'
)
def ask(words: tuple[str, ...], person: str | None, channel: str | None, as_json: bool, batch: bool) -> None:
    if batch == bool(words):
        raise BadInputError("Give a question, or --batch.")
    memory = open_memory()
    refresh_vectors(memory)
    if batch:
        _answer_lines(memory, person, channel)
    else:
        show(answer(caller_for(memory, person, channel), Question(" ".join(words))), as_json=as_json)


def _answer_lines(memory: Memory, person: str | None, channel: str | None) -> None:
    """A line that cannot be answered still gets its reply line, so that the two streams stay in step."""
    for number, line in enumerate(click.open_file("-", encoding="utf-8-sig", errors="replace"), 1):
        if not line.strip():
            continue
        try:
            asked = BatchLine.model_validate_json(line)
            caller = caller_for(memory, person or asked.person, asked.channel or channel)
            print_json(answer(caller, Question(asked.question)).data)
        except (ValidationError, BadInputError, NotFoundError) as error:
            problem = 'Expected {"question": "..."}.' if isinstance(error, ValidationError) else str(error)
            print(f"Line {number}: {problem}", file=sys.stderr)
            print_json({"found": False, "answer": problem, "facts": [], "messages": [], "error": problem})
