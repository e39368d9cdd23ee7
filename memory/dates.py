"""Dates as people say them, in English and Chinese, resolved from when they were said."""

import calendar
import re
from collections.abc import Callable
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

FRIDAY = 4
RECENT_PAST = timedelta(days=60)  # a date this far back is overdue, not next year's

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
WEEKDAY = (
    r"(?P<weekday>mon(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:r|rs|rsday)?|fri(?:day)?"
    r"|saturday|sunday|(?<=by )(?:sat|sun))"
)
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?:,? (?P<year>20\d\d))?"
COUNTS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMERAL = r"(?:\d\d?|[一二两三四五六七八九十]{1,3})"
_DIGITS = "零一二三四五六七八九"
_DAYS_AHEAD = {"今": 0, "明": 1, "后": 2, "大后": 3}
_DEADLINE_BEFORE = re.compile(r"\b(?:by|before|due|until|till|to)\s+(?:the |end of |eod )?$|[到至]$")
_DEADLINE_AFTER = re.compile(r"\s*(?:下班)?[之以]?[前内]")
_PAST = re.compile(r"\b(?:last|since|from|every|each)\s+$|[上每]个?$")

Resolver = Callable[[re.Match[str], date], date]


def find_due(text: str, said_at: datetime) -> date | None:
    """The day by which the text says that something will happen. One marked as a deadline wins."""
    text = text.lower()
    found: list[tuple[re.Match[str], date]] = []
    for pattern, resolve in _EXPRESSIONS:
        for match in re.finditer(pattern, text, re.ASCII):
            overlaps = any(match.start() < other.end() and other.start() < match.end() for other, _ in found)
            if overlaps or _PAST.search(_lead_up(match)):
                continue
            try:
                found.append((match, resolve(match, said_at.date())))
            except ValueError:  # 31 February
                continue
    return max(found, key=lambda each: _is_deadline(each[0]))[1] if found else None


def _lead_up(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 20, 0) : match.start()]


def _is_deadline(match: re.Match[str]) -> bool:
    return bool(_DEADLINE_BEFORE.search(_lead_up(match)) or _DEADLINE_AFTER.match(match.string, match.end()))


def number_of(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word in COUNTS:
        return COUNTS.index(word) or 1
    if word[:3] in _MONTHS:
        return _MONTHS.index(word[:3]) + 1
    tens, ten, units = word.replace("两", "二").rpartition("十")
    return (10 * _DIGITS.index(tens or "一") if ten else 0) + _DIGITS.index(units or "零")


def weekday_of(name: str) -> int:
    return _WEEKDAYS.index(name[:3]) if name.isascii() else "一二三四五六日".index(name.replace("天", "日"))


def _month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _calendar_day(match: re.Match[str], today: date) -> date:
    year = match.groupdict().get("year")
    day = date(int(year or today.year), number_of(match["month"]), number_of(match["day"]))
    return day if year or day >= today - RECENT_PAST else day + relativedelta(years=1)


def _day_of_month(match: re.Match[str], today: date) -> date:
    day = number_of(match["day"])
    is_next_month = day < today.day or bool(match.groupdict().get("next"))
    return (today + relativedelta(months=is_next_month)).replace(day=day)


def _end_of_named_month(match: re.Match[str], today: date) -> date:
    month = number_of(match["month"])
    return _month_end(date(today.year + (month < today.month), month, 1))


def _end_of_month(match: re.Match[str], today: date) -> date:
    return _month_end(today + relativedelta(months=bool(match["next"])))


def _weekday(match: re.Match[str], today: date) -> date:
    ahead = weekday_of(match["weekday"]) - today.weekday()
    if weeks := _weeks_ahead(match[0]):
        return today + timedelta(days=ahead, weeks=weeks)
    # Said on a Friday, "by Friday" is a week away and "this Friday" is today.
    return today + timedelta(days=ahead % 7 or (0 if re.match("this|这|本", match[0]) else 7))


def _end_of_week(match: re.Match[str], today: date) -> date:
    last_day = 6 if re.search("weekend|周末", match[0]) else FRIDAY
    return max(today, today + timedelta(days=last_day - today.weekday(), weeks=_weeks_ahead(match[0])))


def _weeks_ahead(words: str) -> int:
    return words.count("next") + words.count("下")


def _after(match: re.Match[str], today: date) -> date:
    count, unit = number_of(match["count"]), match["unit"]
    if unit in ("month", "月"):
        return today + relativedelta(months=count)
    return today + timedelta(days=count * (1 if unit in ("day", "天") else 7))


# The most exact first.
_EXPRESSIONS: tuple[tuple[str, Resolver], ...] = (
    (r"\b(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b", _calendar_day),
    (rf"\b{MONTH}\.? (?:the )?{DAY}\b(?!:){YEAR}", _calendar_day),
    (rf"\b{DAY} (?:of )?{MONTH}\b{YEAR}", _calendar_day),
    (
        rf"(?:(?P<year>20\d\d) ?年 ?)?(?P<month>{NUMERAL}) ?月 ?(?P<day>{NUMERAL})(?: ?[日号])?",
        _calendar_day,
    ),
    (r"\b(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)\b(?! (?:floor|time|one|party|round|attempt))", _day_of_month),
    (rf"(?P<next>下个?月)?(?<![\d周期])(?P<day>{NUMERAL}) ?[号日](?![线楼机店门仓厅位柜])", _day_of_month),
    (rf"\bend of {MONTH}\b", _end_of_named_month),
    (rf"(?P<month>{NUMERAL}) ?月[底末]", _end_of_named_month),
    (rf"\b(?:next week,? (?:on )?|next |this )?{WEEKDAY}\b(?: next week)?", _weekday),
    (r"(?:下{1,2}|这|本)?个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])", _weekday),
    (r"\bday after tomorrow\b", lambda _, today: today + timedelta(days=2)),
    (r"\b(?:tomorrow|tmrw|tmr)\b", lambda _, today: today + timedelta(days=1)),
    (r"(大后|后(?=天)|明|今)[天早晚日]", lambda match, today: today + timedelta(days=_DAYS_AHEAD[match[1]])),
    (rf"\b(?:in|within) (?P<count>\d\d?|{'|'.join(COUNTS)}) (?P<unit>day|week|month)s?\b", _after),
    (rf"(?P<count>{NUMERAL}) ?个?(?P<unit>天|周|星期|月)(?=[之以]?[内后])", _after),
    (r"\b(?:end of (?:the |this |(?P<next>next ))?month|month[- ]end|eom)\b", _end_of_month),
    (r"(?P<next>下个?)?月[底末]", _end_of_month),
    (r"\b(?:end of (?:the |next )?week|(?:this|next) week(?:end)?|the weekend|eow)\b", _end_of_week),
    (r"(?:下{1,2}|这|本)个?(?:周末?|星期|礼拜)|周末", _end_of_week),
    (
        r"\b(?:today|tonight|eod|end of (?:the )?day|this (?:morning|afternoon|evening))\b|下班前",
        lambda _, today: today,
    ),
)
