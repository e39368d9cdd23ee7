"""Reads who owns or built what from the words of a statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory.briefs.phrases import sentences_of
from memory.facts.vocabulary import MAX_STATEMENT_CHARS

_WHO = r"(?P<who>@?[\w.-]{1,30}(?: (?!and\b)[\w.-]{1,30}){0,2}?)"
_WHAT = r"(?P<what>[^,;:()!?]{2,80}?)"
_START = r"(?:^|(?<=[,;:] )|(?<= and ))(?:(?:fyi|so|ok|and|yes|btw),? )?"
_END = r"(?= (?:from|since|now|until|going|starting|last|in|for now|and|so|because|as of|if)\b|[,;:(!]|\.?$)"
_HELPERS = r"(?:['’](?:m|ll|ve|s)| (?:am|is|are|has|have|will|be|now|just|already|also|still))*"
_OWNS = (
    r"owns?|owning|maintains?|maintaining|handles|looks? after|(?:takes?|taking|took|taken) over"
    r"|responsible for|in charge of|(?:the )?(?:owner|maintainer) (?:of|for)"
)
_BUILT = r"built|wrote|written|shipped|implemented|created|made"
_OWNING = (
    rf"{_START}{_WHAT} (?:is|are) (?:now )?(?:owned|maintained|looked after) by {_WHO}{_END}",
    rf"{_START}(?:the )?(?:owner|maintainer) (?:of|for) {_WHAT} is (?:now )?{_WHO}{_END}",
    rf"{_START}{_WHO}{_HELPERS} (?:{_OWNS}) {_WHAT}{_END}",
    r"(?:^|[，：])(?P<what>[^，。：]{2,20}?)(?:由|归)(?P<who>[^，。]{1,10}?)(?:负责|维护|管)",
    r"(?:^|[，：])(?P<who>[^，。：由归]{1,10}?)来?(?:负责|维护)(?P<what>[^，。]{2,20})",
)
_BUILDING = (
    rf"{_START}{_WHAT} (?:was|were) (?:{_BUILT}) by {_WHO}{_END}",
    rf"{_START}{_WHO}{_HELPERS} (?:{_BUILT}) {_WHAT}{_END}",
    r"(?:^|[，：])(?P<who>[^，。：]{1,10}?)(?:已经)?(?:做|写|开发|实现)[了过](?P<what>[^，。]{2,20})",
)
_NOT_SO = re.compile(
    r"[?？]$|\b(?:not|never|no longer|nobody|no one|should|could|might|maybe|if|who)\b|n['’]t|谁|不", re.I
)
_SPEAKER = ("i", "me", "我")
_NOBODY = re.compile(
    r"\b(?:we|you|they|he|she|it|that|this|which|someone|my|our|their|its|his|her|your|an?)\b|['’]s$|我们",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Stake:
    holder: str  # a person or a team, as named
    subject: str
    is_owner: bool  # otherwise they built it


def stakes_in(text: str, speaker: str) -> Iterator[Stake]:
    for sentence in sentences_of(text[:MAX_STATEMENT_CHARS]):
        if _NOT_SO.search(sentence):
            continue
        for patterns, is_owner in ((_OWNING, True), (_BUILDING, False)):
            matches = (list(re.finditer(pattern, sentence, re.IGNORECASE)) for pattern in patterns)
            for match in next(filter(None, matches), []):
                who = match["who"].strip().removeprefix("@").removesuffix(".")
                if not _NOBODY.search(who):
                    subject = re.sub(r"(?i)^(?:the|our|an?) ", "", match["what"].strip())
                    yield Stake(speaker if who.lower() in _SPEAKER else who, subject, is_owner)
