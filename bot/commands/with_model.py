"""Lets an LLM add to a reply that is complete without it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from bot.commands.caller import Caller
from bot.commands.reply import Block, Shape, block, warning
from memory.access.viewer import Viewer
from memory.errors import ModelError
from memory.llm.access import for_model

if TYPE_CHECKING:
    from memory.llm.client import Llm

T = TypeVar("T")


def ask_model(caller: Caller, ask: Callable[["Llm", Viewer], list[T]]) -> tuple[list[T], list[Block]]:
    """What it adds, or else a line that says why it could not."""
    if (llm := caller.memory.llm) is None:
        return [], []
    with caller.memory.store.read() as connection:
        shareable = for_model(connection, caller.viewer)
    # What is typed in a local-only channel is that channel's text too.
    if caller.channel_id in caller.viewer.channel_ids - shareable.channel_ids:
        return [], []
    try:
        return ask(llm, shareable), []
    except ModelError as error:
        return [], [block(Shape.TEXT, warning("Written without the language model. "), str(error))]
