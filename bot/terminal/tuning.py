"""`teamlore tune`."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import click

from bot.commands.reply import Reply, Shape, block, say, strong
from bot.commands.wording import counted
from bot.terminal.evaluating import labelled_sets, scratch_with, sets_type
from bot.terminal.options import caller_for, open_memory, required_llm
from bot.terminal.render import progress_bars, show
from memory.bootstrap import Memory
from memory.consolidation.llm.extractor import LlmExtractor
from memory.consolidation.llm.instructions import adopt, current_instructions, roll_back
from memory.errors import BadInputError
from memory.evaluation.exercises import ConsolidateExercise, Exercise, ExtractExercise
from memory.evaluation.lessons import from_labels, from_verdicts

STEPS = {"extract": ExtractExercise, "consolidate": ConsolidateExercise}


@click.command()
@click.argument("paths", metavar="[SET]...", nargs=-1, type=sets_type)
@click.option(
    "--attempts",
    type=click.IntRange(min=1),
    default=120,
    show_default=True,
    help="Roughly how many requests the search may make for each prompt.",
)
@click.option("--rollback", is_flag=True, help="Go back to the prompts that were in force before.")
@click.option("--show", "only_show", is_flag=True, help="Print the prompts in force.")
def tune(paths: tuple[Path, ...], attempts: int, rollback: bool, only_show: bool) -> None:
    """A prompt is adopted only if it wins on examples held back from the search.

    Sets are as for `teamlore eval`. Verdicts in local-only channels are never used.
    """
    if bool(paths) + rollback + only_show != 1:
        raise BadInputError("Give labelled sets, or --rollback, or --show.")
    memory = open_memory()
    if rollback:
        with memory.store.write() as connection:
            version = roll_back(connection).version
        show(say(f"Prompts {version} are in force again."))
    elif only_show:
        show(_prompts(memory))
    else:
        _tune(memory, paths, attempts)


def _prompts(memory: Memory) -> Reply:
    with memory.store.read() as connection:
        instructions = current_instructions(connection)
    blocks = []
    for step in STEPS:
        blocks.append(block(Shape.HEADING, f"{step}, {instructions.version}"))
        blocks += [block(Shape.TEXT, line) for line in getattr(instructions, step).splitlines()]
    return Reply(blocks)


def _tune(memory: Memory, paths: tuple[Path, ...], attempts: int) -> None:
    llm = required_llm(memory)
    if find_spec("gepa") is None:
        raise BadInputError("Tuning needs GEPA. Install it with: pip install 'teamlore[tune]'")
    from memory.evaluation import tuning

    exercises = _exercises(memory, paths)
    with memory.store.read() as connection:
        instructions = start = current_instructions(connection)
    for step, sort in STEPS.items():
        own = [exercise for exercise in exercises if isinstance(exercise, sort)]
        described = f"{counted(len(own), 'example')}, {sum(one.is_verdict for one in own)} from verdicts"
        if len(own) < tuning.MIN_EXERCISES:
            show(say(strong(f"{step}: "), f"{described}. Left alone: it takes {tuning.MIN_EXERCISES}."))
            continue
        with progress_bars() as bars:
            bars.add_task(f"Tuning {step}", total=None)
            trial = tuning.tune(
                LlmExtractor(llm, instructions, memory.settings.entities), step, own, attempts
            )
        scores = f"On {trial.held_back} held back, {trial.before:.3f} before and {trial.after:.3f} after"
        show(say(strong(f"{step}: "), f"{described}. {scores}: {'a win' if trial.is_better else 'no win'}."))
        if trial.is_better:
            instructions = replace(instructions, **{step: trial.text})
    if instructions == start:
        show(say(f"Prompts {start.version} stay in force."))
        return
    with memory.store.write() as connection:
        adopt(connection, instructions)
    show(say(f"Adopted prompts {instructions.version}. `teamlore tune --rollback` undoes that."))


def _exercises(memory: Memory, paths: tuple[Path, ...]) -> list[Exercise]:
    exercises = []
    for folder, labels in labelled_sets(paths):
        with scratch_with(memory, folder, labels) as scratch, scratch.store.read() as connection:
            exercises += from_labels(connection, scratch.settings, labels)
    viewer = caller_for(memory).viewer
    with memory.store.read() as connection:
        return exercises + from_verdicts(connection, memory.settings, viewer)
