"""The breaches of a rule that can be told from its words: a ban, a limit, or the wrong day."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory.briefs.phrases import sentences_of
from memory.briefs.plans import Plan, doings_of
from memory.dates import weekday_of

MOST_OF_A_BAN = 0.66
WEEKEND = frozenset({5, 6})

_FORBIDS = re.compile(
    r"\b(?:no(?! (?:more|less|fewer|later|longer than))|never|not|cannot|nobody|banned|forbidden)\b"
    r"|\bprohibited\b|n['’]t\b|禁止|严禁|不[能得许准要]|不允许",
    re.IGNORECASE,
)
_PREVENTS = re.compile(
    r"\b(?:mask|redact|remov|scrub|strip|stop|block|prevent|avoid|disabl)\w*|去掉|脱敏|停止", re.I
)
_CLAUSE_BREAK = re.compile(r"[;，；]|, | - |: | (?:because|since|as|so|but) ", re.IGNORECASE)
_EXCEPTION = re.compile(r"\b(?:without|unless|until|except|before)\b|除非", re.IGNORECASE)
_DAY_NAME = r"\b((?:mon|tues|wednes|thurs|fri|satur|sun)day)s?\b|(?:周|星期)([一二三四五六日天])"
_DAY_RANGE = re.compile(rf"(?:{_DAY_NAME}) ?(?:to|through|-|–|到|至) ?(?:{_DAY_NAME})")
_CEILING = re.compile(
    r"\b(?:at most|max(?:imum)?|cap(?:s|ped|ping)?|limit(?:s|ed)?|ceiling|budget|up to|under|below|within"
    r"|no more than|exceed)\b|(?:\b(?:no|not|never|nothing|rejects?)|n['’]t)\b.*\b(?:over|above|than)\b"
    r"|最多|上限|不[得能]?超过|以内",
    re.IGNORECASE,
)
_FLOOR = re.compile(
    r"\b(?:at least|min(?:imum)|no (?:less|fewer) than)\b|至少|最少|不[得能]?[低少]于", re.IGNORECASE
)
_AMOUNT = re.compile(
    r"(?<![a-z\d.])(?P<currency>[$£€¥])?(?P<number>\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)(?P<scale>k\b|万)?"
    r"[ -]?(?P<unit>%|[a-z]+|[\u4e00-\u9fff])?",
    re.IGNORECASE,
)
_LIMIT_WORDS = "max maximum minimum cap limit ceiling budget exceed reject"
_SCALES = {"k": 1000, "万": 10_000}
_MEASURES = {
    "bytes": {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    "seconds": {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
    | {"day": 86_400, "天": 86_400, "week": 604_800, "month": 2_592_000, "year": 31_536_000},
}


@dataclass(frozen=True, slots=True)
class _Amount:
    value: float
    measure: str  # empty for money and bare numbers
    text: str


def breach_of(rule: str, plan: Plan) -> str | None:
    """How the plan breaks the rule, in a few words."""
    for sentence in sentences_of(rule):
        if found := _past_limit(sentence, plan) or _wrong_day(sentence, plan):
            return found
        if not _EXCEPTION.search(sentence) and any(
            _is_banned(c, plan) for c in _CLAUSE_BREAK.split(sentence)
        ):
            return "The plan does what this rules out"
    return None


def _is_banned(clause: str, plan: Plan) -> bool:
    if not _FORBIDS.search(clause) or _days_in(clause) or _CEILING.search(clause):
        return False
    banned = doings_of(_FORBIDS.sub(",", clause))
    done = doings_of(", ".join(part for part in _CLAUSE_BREAK.split(plan.text) if not _avoids(part)))
    return len(banned) > 1 and len(banned & done) >= MOST_OF_A_BAN * len(banned)


def _avoids(text: str) -> bool:
    """A plan to mask the card numbers in the logs has a ban's words, and upholds it."""
    return bool(_FORBIDS.search(text) or _PREVENTS.search(text))


def _wrong_day(sentence: str, plan: Plan) -> str | None:
    if plan.day is None or _avoids(plan.text):
        return None
    for clause in _CLAUSE_BREAK.split(sentence):
        days = _days_in(clause)
        if not days or plan.share_of(re.sub(_DAY_NAME, ",", _FORBIDS.sub(",", clause))) < 0.5:
            continue
        is_named = plan.day.weekday() in days
        if is_named if _FORBIDS.search(clause) else not is_named and re.search(r"(?i)\bonly\b|只", clause):
            return f"The plan falls on a {calendar.day_name[plan.day.weekday()]}"
    return None


def _days_in(text: str) -> set[int]:
    text = text.lower()
    days = {weekday_of(english or chinese) for english, chinese in re.findall(_DAY_NAME, text)}
    if span := _DAY_RANGE.search(text):
        first, last = (weekday_of(name) for name in span.groups() if name)
        days.update((first + step) % 7 for step in range((last - first) % 7))
    days |= WEEKEND if re.search(r"\bweekends?\b|周末", text) else set()
    return days | (set(range(7)) - WEEKEND if re.search(r"\bweekdays\b|工作日", text) else set())


def _past_limit(sentence: str, plan: Plan) -> str | None:
    is_floor = bool(_FLOOR.search(sentence))
    subjects = doings_of(sentence) - doings_of(
        " ".join([_LIMIT_WORDS, *(unit for units in _MEASURES.values() for unit in units)])
    )
    limit = next(_amounts(sentence), None)
    if not (limit and subjects & plan.subjects and (is_floor or _CEILING.search(sentence))):
        return None
    for amount in _amounts(plan.text):
        is_past = amount.value < limit.value if is_floor else amount.value > limit.value
        if amount.measure == limit.measure and is_past:
            return f"{amount.text} is {'under' if is_floor else 'over'} {limit.text}"
    return None


def _amounts(text: str) -> Iterator[_Amount]:
    for match in _AMOUNT.finditer(text):
        value = float(match["number"].replace(",", "")) * _SCALES.get((match["scale"] or "").lower(), 1)
        unit = (match["unit"] or "").lower()
        bare = match[0].removesuffix(match["unit"] or "").strip(" -")
        for measure, units in _MEASURES.items():
            if size := units.get(unit) or units.get(unit.removesuffix("s")):
                yield _Amount(value * size, measure, match[0])
                break
        else:
            if match["currency"] or (match["scale"] and not doings_of(unit)):
                yield _Amount(value, "", bare)
            elif unit == "%" or doings_of(unit) or not unit.isascii():
                yield _Amount(value, unit.removesuffix("s"), match[0])
