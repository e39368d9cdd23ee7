"""What Slack would refuse in a message, and what would ping someone."""

import re

_LINK = re.compile(r"<https?://[^<>|\s]+\|[^<>]*>")
_ENTITY = re.compile(r"&(amp|lt|gt);")


def faults_in(message):
    blocks = message.get("blocks", [])
    if not 0 < len(blocks) <= 50:
        yield f"{len(blocks)} blocks"
    yield from _unescaped(message["text"])
    for block in blocks:
        elements = block.get("elements", [])
        if block["type"] == "actions":
            if not 0 < len({button["action_id"] for button in elements}) == len(elements) <= 25:
                yield "a row's buttons must be 1 to 25, each with its own action_id"
            if any(
                not (0 < len(b["text"]["text"]) <= 75 and 0 < len(b.get("value", "-")) <= 2000)
                for b in elements
            ):
                yield "a button's label or value is empty or too long"
            continue
        if len(elements) > 10:
            yield "over 10 elements in a context"
        for text in elements or [block["text"]]:
            if not 0 < len(text["text"]) <= 3000:
                yield f"a text of {len(text['text'])} characters"
            if not text.get("verbatim"):
                yield "text that Slack would parse for mentions"
            yield from _unescaped(text["text"])


def words_of(message):
    """All the text of a message's blocks."""
    shown = (block for block in message["blocks"] if block["type"] != "actions")
    return "\n".join(text["text"] for block in shown for text in block.get("elements") or [block["text"]])


def buttons_of(message):
    rows = (block["elements"] for block in message["blocks"] if block["type"] == "actions")
    return {button["text"]["text"]: button for row in rows for button in row}


def _unescaped(text):
    bare = _ENTITY.sub("", _LINK.sub("", re.sub(r"^> ", "", text, flags=re.MULTILINE)))
    if re.search(r"[<>&]", bare):
        yield f"unescaped text: {text[:80]!r}"
