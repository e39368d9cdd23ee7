"""Stretches of past time as people name them, in English and Chinese: "last week", "since Monday"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil.relativedelta import relativedelta

from memory.dates import COUNTS, DAY, MONTH, NUMERAL, WEEKDAY, YEAR, number_of, weekday_of

BEGINNING = datetime(1970, 1, 2, tzinfo=UTC)

Bounds = tuple[datetime, datetime]

_UNITS = {
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_UNIT_SPELLINGS = {"h": "hour", "d": "day", "w": "week", "小时": "hour", "天": "day", "周": "week"}
_UNIT_SPELLINGS |= {"星期": "week", "月": "month", "季度": "quarter", "年": "year"}
_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)})"
_FIRST_MONTHS = {"q1": 1, "q2": 4, "q3": 7, "q4": 10, "spring": 3, "summer": 6, "autumn": 9, "fall": 9}
_SINCE = re.compile(r"\b(?P<word>since|after|before|until)\s+(?:the )?$|(?P<chinese>自从|自|从)$")
_ONWARDS = re.compile(r"以来|之后|以后|开始|(?P<before>之前|以前)")
_UP_TO = re.compile(r"\s*(?:and|to|until|through|到|至)\s*")
# "May" and "march" are verbs too, and a bare number is seldom a year.
_INTRODUCED = r"(?:^|(?<=\bin )|(?<=\bof )|(?<=since )|(?<=after )|(?<=before )|(?<=during )|(?<=last ))"


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    end: datetime  # not included; it lies ahead for "today" or "this week"
    words: str  # as the text has them, in lower case
    is_relative: bool  # "yesterday", as against "in March"


def find_period(text: str, now: datetime) -> Period | None:
    """The latest stretch that the words can mean, in the time zone of `now`."""
    text = text.lower().strip()
    for pattern, resolve in _EXPRESSIONS:
        if match := re.search(pattern, text, re.ASCII):
            try:
                bounds = resolve(match, now)
            except (ValueError, OverflowError):  # 31 February
                return None
            return _with_direction(match, bounds, now, is_relative=resolve in _RELATIVE)
    return None


def _with_direction(match: re.Match[str], bounds: Bounds, now: datetime, *, is_relative: bool) -> Period:
    text, (start, end), (first, last) = match.string, bounds, match.span()
    lead, trail = _SINCE.search(text[:first]), _ONWARDS.match(text, last)
    joint = _UP_TO.match(text, last)
    other = find_period(text[joint.end() :][:40], now) if joint else None
    if joint and other and text.startswith(other.words, joint.end()) and other.end > start:
        return Period(start, other.end, text[first : joint.end()] + other.words, is_relative)
    word = lead["word"] if lead else None
    if word in ("before", "until") or (trail and trail["before"]):
        start, end = BEGINNING, end if word == "until" else start
    elif lead or trail:
        start, end = end if word == "after" else start, max(now, end)
    words = text[lead.start() if lead else first : trail.end() if trail else last]
    return Period(start, end, words, is_relative or word == "since")


def _whole(unit: str, moment: datetime) -> Bounds:
    """The calendar's hour, day, week, month, quarter or year that holds the moment."""
    day = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    start = {
        "hour": day.replace(hour=moment.hour),
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return start, start + _UNITS[unit]


def _latest(match: re.Match[str], now: datetime, month: int, day: int = 1) -> datetime:
    year = match.groupdict().get("year")
    moment = datetime(int(year or now.year), month, day, tzinfo=now.tzinfo)
    return moment if year or moment <= now else moment - _UNITS["year"]


def _named_day(match: re.Match[str], now: datetime) -> Bounds:
    return _whole("day", _latest(match, now, number_of(match["month"]), number_of(match["day"])))


def _named_month(match: re.Match[str], now: datetime) -> Bounds:
    return _whole("month", _latest(match, now, number_of(match["month"])))


def _part_of_month(match: re.Match[str], now: datetime) -> Bounds:
    start, end = _named_month(match, now)
    third = timedelta(days=10)
    if match["part"] in ("first", "early", "beginning", "start"):
        return start, start + third
    return (end - third, end) if match["part"] in ("last", "late", "end") else (start + third, end - third)


def _season(match: re.Match[str], now: datetime) -> Bounds:
    start = _latest(match, now, _FIRST_MONTHS[match["season"]])
    return start, start + _UNITS["quarter"]


def _named_year(match: re.Match[str], now: datetime) -> Bounds:
    return _whole("year", _latest(match, now, 1))


def _unit_of(match: re.Match[str]) -> str:
    return _UNIT_SPELLINGS.get(match["unit"], match["unit"])


def _running(match: re.Match[str], now: datetime) -> Bounds:
    return now - _UNITS[_unit_of(match)] * number_of(match.groupdict().get("count") or "1"), now


def _ago(match: re.Match[str], now: datetime) -> Bounds:
    return _whole(_unit_of(match), _running(match, now)[0])


def _this_or_last(match: re.Match[str], now: datetime) -> Bounds:
    return _whole(_unit_of(match), now - _UNITS[_unit_of(match)] * bool(match["last"]))


def _weekday(match: re.Match[str], now: datetime) -> Bounds:
    back = now.weekday() - weekday_of(match["weekday"])
    if match["last"] == "上":  # names the week, where "last" names the day
        return _whole("day", now - timedelta(days=back + 7))
    return _whole("day", now - timedelta(days=back % 7 or (7 if match["last"] else 0)))


def _recent_day(match: re.Match[str], now: datetime) -> Bounds:
    return _whole("day", now - timedelta(days=2 if match["two"] else 1 if match["one"] else 0))


_RELATIVE = (_running, _ago, _this_or_last, _weekday, _recent_day)

# The most exact first.
_EXPRESSIONS: tuple[tuple[str, Callable[[re.Match[str], datetime], Bounds]], ...] = (
    (r"\b(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b", _named_day),
    (rf"\b{DAY} (?:of )?{MONTH}\b{YEAR}", _named_day),
    (rf"\b{MONTH}\.? (?:the )?{DAY}\b(?!:){YEAR}", _named_day),
    (rf"(?:(?P<year>20\d\d) ?年 ?)?(?P<month>{NUMERAL}) ?月 ?(?P<day>{NUMERAL}) ?[日号]", _named_day),
    (
        r"\b(?P<part>(?:first|second|third|last)(?= week)|early|mid|late|beginning|start|middle|end)"
        rf"(?: weeks?| weekend)?(?: of |[ -]){MONTH}\b{YEAR}",
        _part_of_month,
    ),
    (rf"\b{MONTH}(?:,| of)? (?P<year>20\d\d)\b", _named_month),
    (rf"(?:{_INTRODUCED}(?!may \w)|(?<=between )|(?<=from )){MONTH}\b", _named_month),
    (rf"(?:(?P<year>20\d\d) ?年 ?)?(?P<month>{NUMERAL}) ?月份?", _named_month),
    (rf"\b(?P<season>{'|'.join(_FIRST_MONTHS)})(?: of)? (?P<year>20\d\d)\b", _season),
    (rf"{_INTRODUCED}(?:the )?(?P<season>{'|'.join(_FIRST_MONTHS)})\b", _season),
    (rf"{_INTRODUCED}(?P<year>20\d\d)\b", _named_year),
    (rf"\b{_COUNT} {_UNIT}s? ago\b", _ago),
    (rf"(?P<count>{NUMERAL}) ?个?(?P<unit>小时|天|周|星期|月|年)前", _ago),
    (rf"\b(?:the )?(?:past|last) {_COUNT} {_UNIT}s?\b", _running),
    (rf"\b(?:(?:the )?past|the last) {_UNIT}\b", _running),
    (r"^(?P<count>\d{1,3}) ?(?P<unit>hour|day|week|month|[hdw])s?$", _running),
    (rf"(?:最近|过去)(?P<count>{NUMERAL})? ?个?(?P<unit>小时|天|周|星期|月|年)", _running),
    (r"(?P<last>上)?[这本]?个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])", _weekday),
    (rf"\b(?:(?P<last>last)|this) {_UNIT}\b", _this_or_last),
    (r"(?:(?P<last>上|去(?=年))|[这本]|今(?=年))个?(?P<unit>周|星期|月|季度|年)", _this_or_last),
    (rf"\b(?P<last>last )?{WEEKDAY}\b", _weekday),
    (
        r"(?P<two>\bday before yesterday|前天)|(?P<one>\byesterday|\blast night|昨[天晚])"
        r"|\b(?:today|this (?:morning|afternoon))|今[天早]",
        _recent_day,
    ),
)
