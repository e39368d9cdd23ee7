"""What a message's turns of phrase say: whether it settles or changes something, and what it tells."""

import re
from dataclasses import dataclass

from memory.phrase_weights import grams_of, log_odds
from memory.recall.network import WEIGHTS

READ_CHARS = 600


REASON = re.compile(
    r"\b(?:because|cause[ds]?|since|due to|so that|turns out|that's why|otherwise|found it|reason)\b"
    r"|因为|原因|导致|所以|查到|根因|不然"
)
NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|half|hundred)\b"
    r"|[两二三四五六七八九十百千万半]"
)
MONEY = re.compile(r"[$£€¥%元块万折]|\d ?k\b|\b(?:quid|dollars|euros?|pounds|percent)\b")
TIME = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|jan|feb|march|apr|may|june|july|aug|sep|oct|nov|dec"
    r"|\d+(?:st|nd|rd|th|am|pm|:\d\d)|tomorrow|noon)|周[一二三四五六日]|\d ?[月号点]"
)


@dataclass(frozen=True, slots=True)
class Tone:
    """Log odds, from weights that `training/ranking/tone.py` fits."""

    settles: float  # as against a joke, a wish, a question or small talk
    confirms: float  # that the message before it settled something
    changes: float  # that it replaces something, if it settles anything


def tone_of(text: str) -> Tone:
    return Tone(*log_odds(WEIGHTS / "tone.npz", grams_of(text[:READ_CHARS])))


def has_cue(cue: re.Pattern[str], text: str) -> bool:
    return bool(cue.search(text[:READ_CHARS].lower()))
