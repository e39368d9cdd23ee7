"""Make written talk sound as an automatic transcript does."""

from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from random import Random

from memory.consolidation.interface import WindowMessage
from memory.consolidation.local.clauses import is_chinese
from training.calls import Call, Label
from training.corpus import Workspace

_FILLERS = ("um,", "uh", "so", "like,", "you know,", "I guess", "basically,", "yeah,", "I mean,", "kind of")
_OPENERS = ("Yeah, so", "Okay, and", "So, yeah,", "And then", "But yeah,", "Right, so", "I think")
_JOINS = (", ", ", and ", ", so ", "… ", ". ", ", but yeah, ")
SECONDS_A_TURN = 10
RUN_ON_SHARE, RUN_ON_CHARS = 0.35, 300


def spoken(original: Workspace, random: Random) -> Workspace:
    """The same talk with no threads, reactions or pauses, and with more or fewer stumbles."""
    workspace, roughness = replace(deepcopy(original), is_meeting=True), random.uniform(0.01, 0.07)
    for message in workspace.messages:
        message.said_at = original.messages[0].said_at + timedelta(seconds=SECONDS_A_TURN * message.id)
        message.channel, message.reply_to, message.reactions = "meeting", None, ()
        if message.author in workspace.bots:
            message.text = ""
        elif workspace.language == "en":
            message.text = _with_stumbles(message.text, roughness, random)
    return workspace


def roughened(call: Call, random: Random) -> Call:
    """Writers make the sentences that matter too neat. Real ones run on into their neighbours."""
    if len(call.labellings) > 1 or is_chinese(" ".join(message.text for message in call.window.messages)):
        return call
    said, roughness = list[tuple[WindowMessage, Label]](), random.uniform(0.01, 0.06)
    for message, label in zip(call.window.messages, call.labellings[0], strict=True):
        text = message.text if label.title else _with_stumbles(message.text, roughness, random)
        if said and not label.title and random.random() < RUN_ON_SHARE:
            last, its_label = said[-1]
            if (
                last.author == message.author
                and Label() in (label, its_label)
                and len(last.text + text) < RUN_ON_CHARS
            ):
                text = f"{last.text.rstrip('.?')}{random.choice(_JOINS)}{text[0].lower()}{text[1:]}"
                label = label if said.pop()[1] == Label() else its_label
        said.append((replace(message, id=len(said), text=text), label))
    messages, labels = zip(*said, strict=True)
    return Call(call.name, replace(call.window, messages=messages), [list(labels)])


def _with_stumbles(text: str, roughness: float, random: Random) -> str:
    words = [_stumbled(word, random) if random.random() < roughness else word for word in text.split()]
    opener = [random.choice(_OPENERS)] if random.random() < 3 * roughness else []
    return " ".join(opener + words)


def _stumbled(word: str, random: Random) -> str:
    bare = word.strip(",.?")
    return random.choice((f"{random.choice(_FILLERS)} {word}", f"{bare},", f"{bare},", f"{bare}… {word}"))
