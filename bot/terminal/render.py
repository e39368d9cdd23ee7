"""Prints replies. Results go to stdout, progress to stderr."""

import json
import sys

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.style import Style
from rich.text import Text

from bot.commands.reply import Block, Reply, Shape, Tone
from memory.diary.masking import storable

MAX_WIDTH = 110
_STYLES = {Tone.PLAIN: "", Tone.STRONG: "bold", Tone.QUIET: "dim", Tone.CODE: "cyan", Tone.WARNING: "yellow"}
# The first line's prefix, and that of the lines it wraps onto.
_MARGINS = {Shape.ITEM: ("• ", "  "), Shape.NOTE: ("  ", "  "), Shape.QUOTE: ("  │ ", "  │ ")}


def show(reply: Reply, *, as_json: bool = False) -> None:
    if as_json:
        print_json(reply.data)
        return
    console = Console(highlight=False, soft_wrap=True)
    for position, block in enumerate(reply.blocks):
        if block.shape is Shape.HEADING and position:
            console.file.write("\n")
        first, rest = _MARGINS.get(block.shape, ("", ""))
        if not console.is_terminal:
            # A pipe gets each block on one line, for grep.
            console.file.write(f"{first}{storable(block.text)}\n")
            continue
        lines = _styled(block).wrap(console, min(console.width, MAX_WIDTH) - len(first))
        for number, line in enumerate(lines):
            console.print(Text.assemble((rest if number else first, "dim"), line))


def print_json(data: object) -> None:
    sys.stdout.write(json.dumps(data, ensure_ascii=False) + "\n")
    sys.stdout.flush()


def progress_bars() -> Progress:
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _styled(block: Block) -> Text:
    text = Text(style="bold" if block.shape is Shape.HEADING else "dim" if block.shape is Shape.NOTE else "")
    for span in block.spans:
        link = Style(link=storable(span.url)) if span.url else Style()
        text.append(storable(span.text), Style.parse(_STYLES[span.tone] or "none") + link)
    return text
