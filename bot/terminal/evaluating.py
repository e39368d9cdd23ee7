"""`teamlore eval`."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click
from sqlalchemy import func, select

from bot.commands.ask import ask
from bot.commands.reply import Reply, Shape, block, quiet, strong
from bot.importers.ingest import Audience, Tally, ingest
from bot.importers.recognise import open_sources
from bot.terminal.catching_up import catch_up
from bot.terminal.options import caller_for, json_option, open_memory
from bot.terminal.render import show
from memory.bootstrap import Memory
from memory.consolidation.llm.instructions import adopt, current_instructions
from memory.diary.tables import messages
from memory.errors import BadInputError, ModelError
from memory.evaluation.labels import LABELS_FILE, Labels, find_sets, read_labels
from memory.evaluation.scoring import Scorecard, holds_terms, score_facts
from memory.facts.reads import list_facts
from memory.llm.ledger import total_usage
from memory.recall.question import Question

CHAT_FILES = ("export.zip", "messages.jsonl")
COUNTED_ANSWER_CHARS = 400

sets_type = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("eval")
@click.argument("paths", metavar="SET...", nargs=-1, required=True, type=sets_type)
@click.option("--local", is_flag=True, help="Use the local model, even though an LLM is set.")
@click.option("--questions", is_flag=True, help="Also ask the sets' questions.")
@click.option("--misses", is_flag=True, help="List each case that fell short.")
@json_option
def evaluate(paths: tuple[Path, ...], local: bool, questions: bool, misses: bool, as_json: bool) -> None:
    """A set is a folder with gold.json and export.zip or messages.jsonl, or a folder of such folders.

    Each is read into a scratch store. Only the cost of an LLM is recorded in yours.
    """
    memory, card = open_memory(), Scorecard()
    message_count = chars = 0
    for folder, labels in labelled_sets(paths):
        with scratch_with(memory, folder, labels) as scratch:
            scratch.llm = None if local else memory.llm
            chars_before = _prompt_chars(memory)
            if errors := catch_up(scratch):
                raise ModelError(f"{errors[-1]} Nothing was scored.")
            chars += _prompt_chars(memory) - chars_before
            viewer, extractor = caller_for(scratch).viewer, scratch.extractor().name
            with scratch.store.read() as connection:
                score_facts(card, list_facts(connection, viewer), labels)
                message_count += connection.scalar(select(func.count()).select_from(messages)) or 0
            if questions:
                _score_questions(card, scratch, labels)
    cost = {"messages": message_count, "prompt_chars_per_message": round(chars / max(message_count, 1))}
    show(_report(card, extractor, cost, misses), as_json=as_json)


def labelled_sets(paths: tuple[Path, ...]) -> list[tuple[Path, Labels]]:
    """All are read first, so that a bad one costs no model call."""
    return [(folder, read_labels(folder)) for path in paths for folder in find_sets(path)]


@contextmanager
def scratch_with(memory: Memory, folder: Path, labels: Labels) -> Iterator[Memory]:
    """A store that holds the set's chat, unread, with the real one's prompts."""
    chat = next((folder / name for name in CHAT_FILES if (folder / name).exists()), None)
    if chat is None:
        raise BadInputError(f"{folder} holds neither {' nor '.join(CHAT_FILES)}.")
    with memory.store.read() as connection:
        instructions = current_instructions(connection)
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Memory(memory.settings.embedded_in(Path(home)))) as scratch,
    ):
        for source in open_sources(chat, timezone=memory.settings.timezone):
            ingest(scratch.store, source, Tally(), Audience())
        with scratch.store.write() as connection:
            adopt(connection, instructions)
            known = set(connection.scalars(select(messages.c.source_id)))
        if unknown := {source_id for fact in labels.facts for source_id in fact.evidence} - known:
            raise BadInputError(
                f"{folder / LABELS_FILE} cites {min(unknown)!r}, which is not in {chat.name}."
            )
        yield scratch


def _prompt_chars(memory: Memory) -> int:
    with memory.store.read() as connection:
        return sum(total_usage(connection, purpose=step).prompt_chars for step in ("extract", "consolidate"))


def _score_questions(card: Scorecard, scratch: Memory, labels: Labels) -> None:
    for gold in labels.questions:
        reply = ask(caller_for(scratch, gold.asker), Question(gold.question))
        assert isinstance(reply.data, dict)
        if gold.has_answer:
            is_right = holds_terms(reply.data["answer"][:COUNTED_ANSWER_CHARS], gold.terms)
            card.mark("answers", reply.data["found"] and is_right, gold.question)
        else:
            card.mark("abstains", not reply.data["found"], gold.question)


def _report(card: Scorecard, extractor: str, cost: dict[str, int], with_misses: bool) -> Reply:
    misses = card.misses if with_misses else []
    blocks = [block(Shape.ITEM, strong(f"{figure}: "), case) for figure, case in misses]
    blocks.append(block(Shape.HEADING, f"{extractor} on {cost['messages']:,} messages"))
    for figure, share in card.figures.items():
        marks = card.marks.get(figure)
        counts = quiet(f"  {sum(marks)} of {len(marks)}") if marks else ""
        blocks.append(block(Shape.TEXT, f"{figure:<18}{share:.3f}", counts))
    if chars := cost["prompt_chars_per_message"]:
        blocks.append(block(Shape.TEXT, f"{chars:,} prompt characters a message"))
    listed = [{"figure": figure, "case": case} for figure, case in misses]
    return Reply(blocks, {"extractor": extractor, **cost, **card.figures, "misses": listed})
