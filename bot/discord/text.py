"""One text for a Discord message, the same whether it was heard live or exported."""

from collections.abc import Iterable
from typing import Any


def message_text(
    content: str,
    forwarded: Iterable[str],
    embeds: Iterable[Any],
    files: Iterable[str],
    stickers: Iterable[str],
) -> str:
    """Pass a bot's embeds only: a person's are link previews."""
    parts = [content, *(f"> {line}" for text in forwarded for line in text.splitlines())]
    for embed in embeds:
        parts += [embed.title, embed.description, *(f"{field.name}: {field.value}" for field in embed.fields)]
    parts += [f"[file: {name}]" for name in files]
    parts += [f"[sticker: {name}]" for name in stickers]
    return "\n".join(filter(None, parts)).strip()
