"""A deadpan joke reads like a rule. What gives it away is how the others take it."""

import re

from memory.consolidation.interface import Window, WindowMessage

_LAUGHTER = re.compile(
    r"(?:(?:ha){2,}h?|lo+l|lmf?ao|rofl|joy|laughing|rolling_on_the_floor_laughing|[😂🤣😆]|哈{2,}|笑死我?了?)"
    r"|[\s:!.。！]",
    re.IGNORECASE,
)


def is_laughed_at(message: WindowMessage, window: Window) -> bool:
    """Its only reactions, or the very next message from someone else, are nothing but laughter."""
    if message.reactions:
        return all(map(_is_laughter, message.reactions))
    ids = [one.id for one in window.messages]
    following = window.messages[ids.index(message.id) + 1 :][:1]
    return any(one.author != message.author and _is_laughter(one.text) for one in following)


def _is_laughter(text: str) -> bool:
    return bool(text.strip(" \n:!.。！")) and not _LAUGHTER.sub("", text)
