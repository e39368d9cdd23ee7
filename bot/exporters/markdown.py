"""Keeps people's words from becoming Markdown."""

import re
from urllib.parse import quote

from bot.commands.reply import Span
from memory.diary.masking import storable

_MARKUP = re.compile(r"[\\`*_\[\]<>~|#&$]")


def inline(part: str | Span) -> str:
    span = Span(part) if isinstance(part, str) else part
    if span.url and span.url.startswith(("https://", "http://")):
        return f"[{escaped(span.text)}]({quote(span.url, safe=':/?#=&%')})"
    return escaped(span.text)


def escaped(text: str) -> str:
    """One line in which nothing is markup. At a line's start, it could still open a list or a rule."""
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", storable(text)))
