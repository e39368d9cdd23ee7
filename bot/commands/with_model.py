"""Lets an LLM add to a reply that is complete without it."""

from collections.abc import Callable
from typing import TypeVar

from bot.commands.caller import Caller
from bot.commands.reply import Block, Shape, block, warning
from memory.access.viewer import Viewer
from memory.errors import ModelError
from memory.llm.access import for_model
from memory.llm.client import Llm

T = TypeVar("T")


def llm_for(caller: Caller) -> Llm | None:
    """None in a local-only channel, since what is typed there is that channel's words too."""
    if caller.memory.llm is None or caller.channel_id is None:
        return caller.memory.llm
    here = Viewer(frozenset([caller.channel_id]), caller.viewer.timezone)
    with caller.memory.store.read() as connection:
        return caller.memory.llm if for_model(connection, here).channel_ids else None


def ask_model(caller: Caller, ask: Callable[[Llm, Viewer], list[T]]) -> tuple[list[T], list[Block]]:
    """What it adds, or else a line that says why it could not."""
    if (llm := llm_for(caller)) is None:
        return [], []
    with caller.memory.store.read() as connection:
        shareable = for_model(connection, caller.viewer)
    try:
        return ask(llm, shareable), []
    except ModelError as error:
        return [], [block(Shape.TEXT, warning("Written without the language model. "), str(error))]
