"""Holds a statement to its evidence. Erasure follows evidence, so it must cite all it draws on."""

import logging
import re
from datetime import date, timedelta

from memory.consolidation.llm.excerpts import MAX_SHOWN_CHARS, Excerpt, Line, one_line
from memory.dates import COUNTS, find_due, number_of
from memory.entities.names import find_mentions
from memory.errors import RefusedChangeError
from memory.facts.vocabulary import MAX_STATEMENT_CHARS
from memory.index.terms import CJK, stems_of

Cited = dict[Line, str]  # each line's quote, the stating line first

MIN_SHARE_FROM_EVIDENCE = 0.15
MAX_ADDED_QUOTE_CHARS = 300
DATES_REACH = timedelta(days=400)

ADDED_DATE = re.compile(r" ?[(（](20\d\d-\d\d-\d\d)[)）]")
_CJK = re.compile(f"[{CJK}]")
# What any statement may be built with, whoever else happened to say it.
_FRAMING = """
after agreed because before but cannot changed decided due each every instead longer may more must need new no
not now one only per rather required set since team until up use using when while without
必须 因为 由于 改为 改成 决定 使用 采用 不再 不能 不得 需要 负责 完成 已经 之前 以后 团队 可以 所以 原因
"""

logger = logging.getLogger(__name__)


def ground(statement: str, cited: Cited, excerpt: Excerpt) -> tuple[str, Cited]:
    """Cites the messages that a statement borrows from. One that was altered gives way to its quotes."""
    wording = ADDED_DATE.sub(" ", statement)
    if _is_translated(wording, cited):
        return _in_own_words(cited, "it was not in the chat's language")
    names = " ".join(f"{one.name} {one.handle}" for one in excerpt.teammates)
    free = set(stems_of(f"{_FRAMING} {names} {excerpt.windows[0].channel}"))
    claimed, said = set(stems_of(wording)) - free, set(stems_of(_text_of(cited)))
    if not wording.strip() or len(claimed & said) < MIN_SHARE_FROM_EVIDENCE * len(claimed):
        raise RefusedChangeError("Its statement is not what its evidence says.")
    dated = _numbers_of_dates(cited)
    stray = _words(wording) - free - said - set(map(str, dated))
    grounded = cited | _lenders(stray, wording, cited, excerpt)
    text = _text_of(grounded)
    if _numbers(wording) - _numbers(f"{text} {names}") - _spelled_numbers(text) - dated:
        return _in_own_words(cited, "it held a number that its evidence does not")
    return ADDED_DATE.sub(
        lambda added: added[0] if _is_credible(added[1], cited) else "", statement
    ), grounded


def _is_credible(added_day: str, cited: Cited) -> bool:
    """The model works out what day "next Friday" is. That must lie near the day on which it was said."""
    try:
        return abs(date.fromisoformat(added_day) - next(iter(cited)).message.said_at.date()) <= DATES_REACH
    except ValueError:
        return False


def _lenders(stray: set[str], wording: str, cited: Cited, excerpt: Excerpt) -> Cited:
    """From the lead-up, one shared word is a loan. From elsewhere it takes a name, a number or two words."""
    stating = next(iter(cited))
    last_said = max(line.message.said_at for line in cited)
    nearby = {m.id for line in cited for m in line.window.messages if m.said_at <= last_said}
    telling = _words(" ".join(mention.name for mention in find_mentions(f"so {wording}")))
    telling |= {word for word in stray if word[0].isdigit()}
    others = sorted(excerpt.lines.values(), key=lambda line: abs(line.number - stating.number))
    holds = {
        line: stray & _words(line.message.text[:MAX_SHOWN_CHARS]) for line in others if line not in cited
    }
    lenders: Cited = {}
    while loans := {
        line: loan
        for line, held in holds.items()
        if (loan := held & stray) and (line.message.id in nearby or loan & telling or len(loan) > 1)
    }:
        lender = max(loans, key=lambda line: (line.message.id in nearby, len(loans[line])))
        lenders[lender] = _sentence_with(loans[lender], lender.message.text)
        stray = stray - loans[lender]
    return lenders


def _sentence_with(words: set[str], text: str) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？\n])", text[:MAX_SHOWN_CHARS])
    return max(sentences, key=lambda one: len(words & _words(one))).strip()[:MAX_ADDED_QUOTE_CHARS]


def _in_own_words(cited: Cited, cause: str) -> tuple[str, Cited]:
    logger.warning(
        "Put the quotes of message %d in place of a statement: %s.", next(iter(cited)).message.id, cause
    )
    quotes = [cited[line] for line in sorted(cited, key=lambda line: line.number)]
    return one_line(" — ".join(quotes))[:MAX_STATEMENT_CHARS], cited


def _is_translated(wording: str, cited: Cited) -> bool:
    """Terms and names cross languages, so only a wholly different script counts."""
    names = {line.message.author.name for line in cited}
    unnamed = re.sub("|".join(map(re.escape, names)), "", wording)
    if _CJK.search(unnamed):
        return not _CJK.search(_text_of(cited))
    quoted = "".join(cited.values())
    return len(_CJK.findall(quoted)) > len(re.findall("[A-Za-z]+", quoted))


def _text_of(cited: Cited) -> str:
    return "\n".join(line.message.text for line in cited)


def _words(text: str) -> set[str]:
    """A lone letter or Chinese character says too little to trace."""
    return {stem for stem in stems_of(text) if len(stem) > 1}


def _numbers(text: str) -> set[int]:
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    return {int(digits) for digits in re.findall(r"\d{1,30}", plain)} - {0}


def _spelled_numbers(text: str) -> set[int]:
    english = set(COUNTS) & set(re.findall("[a-z]+", text.lower()))
    chinese = re.findall(r"[二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九]", text)
    return set(map(number_of, [*english, *chinese]))


def _numbers_of_dates(cited: Cited) -> set[int]:
    """A statement may say "8 March" for "Friday"."""
    days = (find_due(quote, line.message.said_at) for line, quote in cited.items())
    return {number for day in days if day for number in (day.year, day.month, day.day)}
