"""Replies as Discord embeds. People's words stay words: they ping nobody, and format nothing."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import discord
from cachetools import LRUCache

from bot.commands.reply import Block, Button, Shape, Span, Tone
from bot.commands.wording import shorten
from bot.live.layout import link_of, longest_fit, within, wrapped
from memory.diary.masking import storable

MAX_DESCRIPTION_CHARS = 4000  # of 4,096: the rest is for a last note
MAX_BLOCK_CHARS = 3900
MAX_ROWS = 4  # of 5: the last is for the More button
BUTTONS_PER_ROW = 5
MAX_LABEL_CHARS = 80
MAX_ID_CHARS = 100
COLOUR = 0x5B6EE1
_MARKS = {Tone.STRONG: "**", Tone.WARNING: "**"}
_PREFIXES = {Shape.ITEM: "- ", Shape.QUOTE: "> ", Shape.NOTE: "-# "}
# A bare address keeps its underscores, since a backslash would become part of it.
_MARKUP = re.compile(r"(https?://[^\s<>\[\]\\*~`|@]+)|[\\*_~`|<>\[\]]|^[#-]", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Pressed:
    guild_id: int  # a button in a direct message has no other way to say where it belongs
    command: str
    argument: str


class ButtonIds:
    """A button's meaning is its id, so it outlives a restart. One too long for that is kept in memory."""

    def __init__(self) -> None:
        self._long: LRUCache[str, str] = LRUCache(10_000)

    def encode(self, pressed: Pressed, position: int = 0) -> str:
        meaning = f"{position}:{pressed.guild_id}:{pressed.command}:{pressed.argument}"
        if len(meaning) <= MAX_ID_CHARS:
            return meaning
        token = secrets.token_hex(8)
        self._long[token] = meaning
        return token

    def decode(self, custom_id: str) -> Pressed | None:
        found = re.fullmatch(r"\d+:(\d+):([\w-]+):(.*)", self._long.get(custom_id, custom_id), re.DOTALL)
        return Pressed(int(found[1]), found[2], found[3]) if found else None


def message(blocks: Sequence[Block], guild_id: int, ids: ButtonIds) -> dict[str, Any]:
    """The arguments with which to send it. Call this on the event loop, which a view needs."""
    view = discord.ui.View(timeout=None)
    for row, buttons in enumerate(_rows(blocks)):
        for label, button in buttons:
            custom_id = ids.encode(Pressed(guild_id, button.command, button.argument), len(view.children))
            view.add_item(discord.ui.Button(label=label, custom_id=custom_id, row=row))
    view.stop()  # presses are read from their ids, so discord.py need not keep the view
    embed = discord.Embed(description=_description(blocks) or "…", colour=COLOUR)
    return {"embed": embed, "view": view, "allowed_mentions": discord.AllowedMentions.none()}


def fitting(blocks: Sequence[Block]) -> int:
    return longest_fit(
        blocks, lambda some: len(_description(some)) <= MAX_DESCRIPTION_CHARS and len(_rows(some)) <= MAX_ROWS
    )


def escape(text: str) -> str:
    escaped = _MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", text)
    return re.sub(r"@(?=everyone|here|[!&]?\d{15})", "@\u200b", escaped)


def _numbers(blocks: Sequence[Block]) -> dict[int, str]:
    """Buttons all go below the text, so several sets of them are numbered to say which is whose."""
    owners = [position for position, block in enumerate(blocks) if block.buttons and block.text]
    return {position: f"({n})" for n, position in enumerate(owners, 1)} if len(owners) > 1 else {}


def _rows(blocks: Sequence[Block]) -> list[list[tuple[str, Button]]]:
    numbers, rows = _numbers(blocks), []
    for position, block in enumerate(blocks):
        number = numbers.get(position, "")
        labelled = [(shorten(storable(f"{number} {b.label}"), MAX_LABEL_CHARS), b) for b in block.buttons]
        rows += [
            labelled[start : start + BUTTONS_PER_ROW] for start in range(0, len(labelled), BUTTONS_PER_ROW)
        ]
    return rows


def _description(blocks: Sequence[Block]) -> str:
    numbers = _numbers(blocks)
    lines = (
        f"{within(block, MAX_BLOCK_CHARS, _markdown)} {numbers.get(position, '')}".rstrip()
        for position, block in enumerate(blocks)
        if block.text.strip()
    )
    return "\n".join(lines).strip()


def _markdown(block: Block) -> str:
    if block.shape is Shape.HEADING:
        return "\n" + wrapped(escape(block.text), "**")
    prefix, text = _PREFIXES.get(block.shape, ""), "".join(map(_span, block.spans))
    return prefix + (text if block.shape is Shape.ITEM else text.replace("\n", f"\n{prefix}"))


def _span(span: Span) -> str:
    if url := link_of(span):
        if span.text == span.url:  # Discord shows no link whose label is itself an address
            return f"<{url}>"
        return f"[{escape(' '.join(span.text.split()))}]({url})"
    if span.tone is Tone.CODE:
        return wrapped(span.text.replace("`", "'").replace("@", "@\u200b"), "`")
    return wrapped(escape(span.text), _MARKS.get(span.tone, ""))
