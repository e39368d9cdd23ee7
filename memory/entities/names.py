"""Finds the names in a statement, where no LLM has."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

from memory.facts.vocabulary import Mention
from memory.index.terms import CJK, STOP_WORDS, stem

MAX_NAME_CHARS = 60
MAX_MENTIONS = 8

_MARKED = re.compile(r"`([^`\n]{2,40})`|[「《]([^」》\n]{2,20})[」》]")
_LINK = re.compile(r"https?://\S+|\S+@\S+\.\w+|:[\w+-]+:")
_LATIN = rf"[^\W\d_{CJK}]"
_WORD = re.compile(rf"(?<![^\W{CJK}]){_LATIN}[^\W{CJK}]*(?:[-.][^\W{CJK}]+)*")
_CALENDAR = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?"
    r"|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|ok|okay|utc|fyi"
)


def name_key(name: str) -> str:
    """Equal keys are one entity: "Billing API", "billing-api" and "the billing api"."""
    return re.sub(r"[\W_]+", "", re.sub(r"^the\s+", "", name.casefold().strip()))


def find_mentions(statement: str, people: Iterable[tuple[str, str]] = ()) -> tuple[Mention, ...]:
    """`people` are the (handle, name) pairs of those who might be meant."""
    text = _LINK.sub(" ", statement)
    found: list[Mention] = []
    for handle, name in people:
        spellings = sorted({name, handle, *name.split()[:1]} - {""}, key=len, reverse=True)
        # A short class, since this is compiled for each person. Chinese names have no word boundaries.
        named = "|".join(map(re.escape, spellings))
        text, count = re.subn(
            rf"(?<![a-zà-žα-ωа-я])(?:{named})(?![a-zà-žα-ωа-я])", "·", text, flags=re.IGNORECASE
        )
        if count:
            found.append(Mention(name, is_person=True))
    found += [Mention(code or title) for code, title in _MARKED.findall(text)]
    found += map(Mention, _names_in(_MARKED.sub("·", text)))
    return tuple({name_key(mention.name): mention for mention in found}.values())[:MAX_MENTIONS]


def _names_in(text: str) -> Iterator[str]:
    """Runs of capitalised words, and single words that are no ordinary English: chat seldom has capitals."""
    run: list[str] = []
    end = 0
    for match in _WORD.finditer(text):
        word, gap = match[0], text[end : match.start()]
        opens_sentence = not end or bool(re.search(r"[.!?:。\"“(]\s*$", gap))
        is_candidate = (
            len(word) > 1 and word.lower() not in STOP_WORDS and not _CALENDAR.fullmatch(word.lower())
        )
        is_capitalised = is_candidate and not (word[1:].islower() if opens_sentence else word.islower())
        if run and not (is_capitalised and gap == " "):
            yield " ".join(run)
            run = []
        if is_capitalised:
            run.append(word)
        elif is_candidate and not gap.endswith(("'", "’")) and _is_unfamiliar(word):
            yield word
        end = match.end()
    if run:
        yield " ".join(run)


def _is_unfamiliar(word: str) -> bool:
    parts = re.split(r"[-.]", word.lower())
    return len(word) > 3 and any(len(part) > 3 and part not in _ordinary_stems() for part in stem(parts))


@cache
def _ordinary_stems() -> frozenset[str]:
    tokenizer = files("memory.consolidation.local").joinpath("weights/tokenizer.json")
    return frozenset(stem(list(json.loads(tokenizer.read_bytes())["model"]["vocab"])))
