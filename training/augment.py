"""Vary a workspace without changing what it settles, so that the network cannot lean on its habits."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from random import Random

from memory.consolidation.local.clauses import HAN, is_chinese
from training.corpus import Message, Workspace

_JOINERS = {
    False: (". ", ". also ", ". And ", "\n", "; ", ". Separately, "),
    True: ("。", "；", "。另外", "。还有，", "\n"),
}
_FILLERS = ("um", "uh", "so", "like,", "you know,", "I think", "basically", "yeah,", "I mean,")


def varied(original: Workspace, small_talk: Sequence[str], random: Random) -> Workspace:
    workspace = deepcopy(original)
    facts = workspace.facts.values()
    evidence = {i for fact in facts for i in (*fact.states, *fact.supports, *fact.repeats, *fact.done)}
    _retime(workspace, random)
    _merge_statements(workspace, random)
    for message in workspace.messages:
        if message.id not in evidence and random.random() < 0.08:
            message.reactions = (random.choice(("+1", "joy", "eyes")),)
        elif random.random() < 0.3:
            message.reactions = ()
        if message.id not in evidence and not message.trap and random.random() < 0.06:
            message.text = random.choice(small_talk)
        message.text = restyled(message.text, random)
    return workspace


def spoken(original: Workspace, random: Random) -> Workspace:
    """The same talk as a transcript: no threads, reactions or pauses, and with fillers."""
    workspace = replace(deepcopy(original), is_meeting=True)
    for message in workspace.messages:
        message.said_at = original.messages[0].said_at + timedelta(seconds=10 * message.id)
        message.channel, message.reply_to, message.reactions = "meeting", None, ()
        if message.author in workspace.bots:
            message.text = ""
        elif workspace.language == "en":
            words = [
                f"{random.choice(_FILLERS)} {w}" if random.random() < 0.1 else w for w in message.text.split()
            ]
            message.text = " ".join(words)
    return workspace


def restyled(text: str, random: Random) -> str:
    chance = random.random()
    if is_chinese(text):
        if chance < 0.25:
            return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "，", text) + random.choice(("", "。"))
        return text.replace("，", " ").rstrip("。") if chance < 0.4 else text
    if chance < 0.2 and text[-1:].isalnum():
        return text + "."
    return text.rstrip(".") if chance < 0.4 else text


def _retime(workspace: Workspace, random: Random) -> None:
    """Close some pauses and open others, and flatten some threads."""
    flattened = {message.id for message in workspace.messages if random.random() < 0.3}
    gaps = [later.said_at - earlier.said_at for earlier, later in pairwise(workspace.messages)]
    for (earlier, message), gap in zip(pairwise(workspace.messages), gaps, strict=True):
        if message.reply_to in flattened:
            message.reply_to = None
        if message.stretch == earlier.stretch:
            is_closed = gap > timedelta(minutes=5) and random.random() < 0.3
            stretched = gap * random.lognormvariate(0, 0.8)
            message.said_at = earlier.said_at + (timedelta(minutes=2) if is_closed else stretched)


def _merge_statements(workspace: Workspace, random: Random) -> None:
    """Move some one-message facts into another fact's message, since people settle two things at once."""
    facts = list(workspace.facts.values())
    for host, guest in pairwise(facts):
        first, second = workspace.messages[host.states[0]], workspace.messages[guest.states[0]]
        if not guest.supports and _can_merge(first, second) and random.random() < 0.08:
            joiner = random.choice(_JOINERS[workspace.language == "zh"])
            first.text, second.text = first.text.rstrip(".。") + joiner + second.text, ""
            guest.states, guest.owner = [first.id], None


def _can_merge(first: Message, second: Message) -> bool:
    return first is not second and bool(first.text and second.text)
