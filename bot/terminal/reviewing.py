"""`teamlore review`, `about` and `merge`."""

import click

from bot.commands import entities
from bot.commands import review as queue
from bot.commands.reply import Reply, Shape, block, quiet
from bot.terminal.options import as_option, caller_for, json_option, open_memory
from bot.terminal.render import show
from memory.errors import BadInputError

SHOWN_OF_EACH = 50
HOW_TO_RULE = (
    "Rule with: review --uphold ID, --keep-both ID or --dismiss ID; invalidate ID; merge NAME OTHER."
)


@click.command()
@click.option("--uphold", metavar="ID", help="Rule a dispute for this fact.")
@click.option("--keep-both", metavar="ID", help="Rule that this fact and its rival both hold.")
@click.option("--dismiss", metavar="ID", help="Let a reported fact stand.")
@as_option
@json_option
def review(
    uphold: str | None, keep_both: str | None, dismiss: str | None, person: str | None, as_json: bool
) -> None:
    caller = caller_for(open_memory(), person)
    rulings = [(queue.uphold, uphold), (queue.keep_both, keep_both), (queue.dismiss, dismiss)]
    replies = [rule(caller, label) for rule, label in rulings if label]
    if not replies:
        waiting = queue.review(caller, SHOWN_OF_EACH)
        hint = (
            [block(Shape.HEADING, quiet(HOW_TO_RULE))] if any(one.buttons for one in waiting.blocks) else []
        )
        replies = [Reply(waiting.blocks + hint, waiting.data)]
    for reply in replies:
        show(reply, as_json=as_json)


@click.command()
@click.argument("words", metavar="ENTITY", nargs=-1, required=True)
@as_option
@json_option
def about(words: tuple[str, ...], person: str | None, as_json: bool) -> None:
    show(entities.about(caller_for(open_memory(), person), " ".join(words)), as_json=as_json)


@click.command()
@click.argument("name")
@click.argument("other", required=False)
@click.option("--undo", is_flag=True, help="Undo NAME's latest merge.")
@click.option("--keep-apart", is_flag=True, help="Stop suggesting that the two are one.")
@as_option
def merge(name: str, other: str | None, undo: bool, keep_apart: bool, person: str | None) -> None:
    """OTHER is another entity, or a new alias for NAME."""
    if undo == bool(other):
        raise BadInputError("Give two names, or one and --undo.")
    caller = caller_for(open_memory(), person)
    if other is None:
        show(entities.unmerge(caller, name))
    else:
        show((entities.keep_apart if keep_apart else entities.merge)(caller, name, other))
