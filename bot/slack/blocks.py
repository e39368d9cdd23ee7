"""Replies as Block Kit. People's words stay words: they ping nobody, and format nothing."""

import re
from collections.abc import Sequence
from typing import Any

from bot.commands.chat import ChatCommand, Parameter
from bot.commands.reply import Block, Button, Shape, Span, Tone
from bot.commands.wording import shorten
from bot.live.layout import link_of, longest_fit, within, wrapped
from memory.diary.masking import storable
from memory.facts.vocabulary import MAX_STATEMENT_CHARS

Json = dict[str, Any]

MAX_BLOCKS = 48  # of 50: the rest is for the More button
MAX_TEXT_CHARS = 3000
# Slack refuses a message whose blocks are too long together, at a size that it does not document.
MAX_MESSAGE_CHARS = 10_000
MAX_LABEL_CHARS = 75
MAX_VALUE_CHARS = 2000
MAX_TITLE_CHARS = 24
DIALOG = "teamlore-dialog"
ANSWER = "answer"
_MARKS = {Tone.STRONG: "*", Tone.WARNING: "*", Tone.CODE: "`"}
_PREFIXES = {Shape.ITEM: "•  ", Shape.QUOTE: "> "}
# Slack has no escape for its formatting marks, but a mark between invisible spaces is only a character.
_OPENING_MARK = re.compile(r"(?<![^\W_])([*_~`])(?=.*\1)", re.DOTALL)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def message(blocks: Sequence[Block]) -> Json:
    """`text` is what notifications and screen readers show."""
    summary = escape(shorten(storable(blocks[0].text), 300)) or "teamlore"
    return {"text": summary, "blocks": _layout(blocks), "unfurl_links": False, "unfurl_media": False}


def fitting(blocks: Sequence[Block]) -> int:
    def fits(some: Sequence[Block]) -> bool:
        layout = _layout(some)
        return len(layout) <= MAX_BLOCKS and len(str(layout)) <= MAX_MESSAGE_CHARS

    return longest_fit(blocks, fits)


def dialog(command: ChatCommand, missing: Parameter, metadata: str) -> Json:
    field = {
        "type": "plain_text_input",
        "action_id": ANSWER,
        "multiline": True,
        "max_length": MAX_STATEMENT_CHARS,
    }
    return {
        "type": "modal",
        "callback_id": DIALOG,
        "private_metadata": metadata,
        "title": _plain(command.name.capitalize(), MAX_TITLE_CHARS),
        "submit": _plain("Send", MAX_TITLE_CHARS),
        "blocks": [
            {
                "type": "input",
                "block_id": ANSWER,
                "label": _plain(missing.description, 2000),
                "element": field,
            }
        ],
    }


def _layout(blocks: Sequence[Block]) -> list[Json]:
    layout: list[Json] = []
    for block in blocks:
        if block.text.strip():
            text = {"type": "mrkdwn", "text": within(block, MAX_TEXT_CHARS, _mrkdwn), "verbatim": True}
            last = layout[-1].get("text") if layout else None
            if block.shape is Shape.NOTE:
                layout.append({"type": "context", "elements": [text]})
            elif (
                block.shape is Shape.ITEM
                and last
                and len(f"{last['text']}\n{text['text']}") <= MAX_TEXT_CHARS
            ):
                last["text"] += f"\n{text['text']}"
            else:
                layout.append({"type": "section", "text": text})
        if block.buttons:
            buttons = [_button(button, number) for number, button in enumerate(block.buttons)]
            layout.append({"type": "actions", "elements": buttons})
    return layout


def _mrkdwn(block: Block) -> str:
    if block.shape is Shape.HEADING:
        return wrapped(_literal(block.text), "*")
    text = "".join(map(_span, block.spans))
    return _PREFIXES.get(block.shape, "") + (
        text.replace("\n", "\n> ") if block.shape is Shape.QUOTE else text
    )


def _span(span: Span) -> str:
    if url := link_of(span):
        return f"<{escape(url)}|{escape(' '.join(span.text.split()))}>"
    if span.tone is Tone.CODE:
        return wrapped(escape(span.text).replace("`", "'"), "`")
    return wrapped(_literal(span.text), _MARKS.get(span.tone, ""))


def _literal(text: str) -> str:
    return _OPENING_MARK.sub("\u200b\\1\u200b", escape(text))


def _button(button: Button, number: int) -> Json:
    """Action ids must differ within a row."""
    rendered = {
        "type": "button",
        "text": _plain(button.label, MAX_LABEL_CHARS),
        "action_id": f"{button.command}:{number}",
    }
    return rendered | ({"value": button.argument[:MAX_VALUE_CHARS]} if button.argument else {})


def _plain(text: str, limit: int) -> Json:
    return {"type": "plain_text", "text": shorten(storable(text), limit), "emoji": False}
