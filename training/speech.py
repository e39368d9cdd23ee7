"""Make written talk sound as an automatic transcript does."""

from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from random import Random

from training.corpus import Workspace

_FILLERS = ("um,", "uh", "so", "like,", "you know,", "I guess", "basically,", "yeah,", "I mean,", "kind of")
_OPENERS = ("Yeah, so", "Okay, and", "So, yeah,", "And then", "But yeah,", "Right, so", "I think")
SECONDS_A_TURN = 10


def spoken(original: Workspace, random: Random) -> Workspace:
    """The same talk with no threads, reactions or pauses, and with more or fewer stumbles."""
    workspace, roughness = replace(deepcopy(original), is_meeting=True), random.uniform(0.01, 0.07)
    for message in workspace.messages:
        message.said_at = original.messages[0].said_at + timedelta(seconds=SECONDS_A_TURN * message.id)
        message.channel, message.reply_to, message.reactions = "meeting", None, ()
        if message.author in workspace.bots:
            message.text = ""
        elif workspace.language == "en":
            words = [
                _stumbled(word, random) if random.random() < roughness else word
                for word in message.text.split()
            ]
            opener = [random.choice(_OPENERS)] if random.random() < 3 * roughness else []
            message.text = " ".join(opener + words)
    return workspace


def _stumbled(word: str, random: Random) -> str:
    bare = word.strip(",.?")
    return random.choice((f"{random.choice(_FILLERS)} {word}", f"{bare},", f"{bare},", f"{bare}… {word}"))
