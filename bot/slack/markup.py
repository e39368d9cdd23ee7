"""Slack's message markup, turned into the text that a reader sees."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_REFERENCE = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Names:
    """What to call people and channels, by Slack id.

    `channels` holds public channels only: Slack hides a private one's name from those outside it.
    """

    people: Mapping[str, str]
    channels: Mapping[str, str]


def plain_text(markup: str, names: Names) -> str:
    text = _REFERENCE.sub(lambda reference: _spell_out(reference, names), markup)
    # Slack encodes these three and no others, so "&copy;" in a message was typed that way.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _spell_out(reference: re.Match[str], names: Names) -> str:
    target, label = reference[1], reference[2] or ""
    sigil, identifier = target[0], target[1:]
    if sigil == "@":
        return "@" + (names.people.get(identifier) or label or identifier)
    if sigil == "#":
        return "#" + names.channels.get(identifier, "private-channel")
    if sigil == "!":
        return _special_mention(identifier, label)
    if not _SCHEME.match(target):
        return reference[0]
    if not label or label == target:
        return target
    was_typed_bare = _SCHEME.sub("", target, count=1).strip("/") == label.strip("/")
    return label if was_typed_bare else f"{label} ({target})"


def _special_mention(command: str, label: str) -> str:
    kind = command.partition("^")[0]
    if kind == "date":
        return label
    return "@" + (label.removeprefix("@") or ("group" if kind == "subteam" else kind))
