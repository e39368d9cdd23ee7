"""The words and phrases that say what a text is about."""

import re
from calendar import month_name
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from memory.consolidation.local.clauses import Span, spoken_sentences
from memory.index.terms import CJK, STOP_WORDS, stem

LONGEST_PHRASE = 3

_LINK = re.compile(r"https?://\S+|:[\w+-]+:|@\S+")
_TOKEN = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]+(?:['.\-/][^\W_{CJK}]+)*)|[^\w\s]")
_CHINESE_GLUE = re.compile(
    "我们|你们|他们|这个|那个|什么|怎么|可以|需要|必须|已经|现在|今天|明天|因为|所以|但是|如果|没有|不能|不要|一下|负责|之前|以后"
    "|[的了是在吗呢吧啊我你他她和就都也要把被给这那有不没先再还很]"
)
_NUMBERED = re.compile(r"\b([A-Z][A-Za-z]{2,})-?(\d+)\b")  # "RFC-12", "RFC12" and "RFC 12" are one name
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\w*|\d{4}")


@dataclass(frozen=True, slots=True)
class Phrase:
    stems: tuple[str, ...]
    text: str


def phrases_of(text: str) -> Iterator[Phrase]:
    """Every short run of telling words. Chinese has no spaces, so there a word is any two characters."""
    for run in _runs(text):
        if isinstance(run, str):
            for start in range(len(run) - 1):
                for end in range(start + 2, min(start + LONGEST_PHRASE + 1, len(run)) + 1):
                    yield Phrase(tuple(run[i : i + 2] for i in range(start, end - 1)), run[start:end])
            continue
        for start in range(len(run)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(run)) + 1):
                if not run[start][0].isdigit():
                    yield Phrase(tuple(map(_stem_of, run[start:end])), " ".join(run[start:end]))


def subjects_of(text: str) -> set[str]:
    """The stems of its telling words, without bare numbers."""
    return {one.stems[0] for one in phrases_of(text) if len(one.stems) == 1}


def names_something(text: str) -> bool:
    """Whether it has a proper name or a long number of its own, dates aside."""
    return any(subjects_of(name) or name.isdigit() for name in _NAME.findall(text) if name not in month_name)


def sentences_of(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in spoken_sentences(text, Span(0, len(text)))]


def _runs(text: str) -> Iterator[list[str] | str]:
    run: list[str] = []
    text = _NUMBERED.sub(r"\1 \2", _LINK.sub(".", text.replace("’", "'")))
    for chinese, word in _TOKEN.findall(text):
        is_stray_number = word.isdigit() and (not run or run[-1].islower())
        if word and not is_stray_number and _is_telling(word.lower()):
            run.append(word.removesuffix("'s"))
            continue
        if run:
            yield run
            run = []
        if chinese:
            yield from _CHINESE_GLUE.split(chinese)
    yield run


@lru_cache(maxsize=50_000)
def _is_telling(word: str) -> bool:
    return (len(word) > 1 or word.isdigit()) and word not in STOP_WORDS and _stem_of(word) not in _common()


@lru_cache(maxsize=50_000)
def _stem_of(word: str) -> str:
    return stem([word.lower()])[0]


@cache
def _common() -> frozenset[str]:
    return frozenset(stem(files(__package__).joinpath("common_words.txt").read_text("utf-8").split()))
