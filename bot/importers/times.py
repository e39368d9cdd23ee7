"""Times as people and programs spell them. An ambiguous one is refused, never guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

_EPOCH = re.compile(r"(\d{9,10})(\.\d+|\d{3})?")
_YEAR_FIRST = re.compile(r"\d{4}\D")
# dateutil reads "GMT+2" the POSIX way, as two hours behind. People mean two hours ahead.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
_LONGEST_SPELLING = 64
_YEARS = range(1970, 3000)


def parse_time(spelling: str) -> datetime:
    """Naive if the spelling has no zone. The ValueError's text is meant for people."""
    spelling = spelling.strip()
    if len(spelling) > _LONGEST_SPELLING:
        raise ValueError("too long to be a time")
    return within_range(_from_digits(spelling) or _from_words(spelling))


def within_range(moment: datetime) -> datetime:
    if moment.year not in _YEARS:
        raise ValueError(f"{moment.date()} is not between the years {_YEARS[0]} and {_YEARS[-1]}")
    return moment


def _from_digits(spelling: str) -> datetime | None:
    if epoch := _EPOCH.fullmatch(spelling):  # seconds or milliseconds
        return datetime.fromtimestamp(float(f"{epoch[1]}.{(epoch[2] or '0').lstrip('.')}"), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(spelling)
    return None


def _from_words(spelling: str) -> datetime:
    text = _NAMED_OFFSET.sub("", spelling)
    # Whatever the text leaves open comes out differently in the two readings.
    defaults = datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03")
    try:
        first = parser.parse(text, default=defaults[0], tzinfos=_zone)
        second = parser.parse(text, default=defaults[1], tzinfos=_zone, dayfirst=not _YEAR_FIRST.match(text))
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"cannot read {spelling!r}; write it like 2024-03-05T14:30:00Z") from error
    if first != second:
        raise ValueError(f"{spelling!r} could be more than one date; write it like 2024-03-05T14:30:00Z")
    return first


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise ValueError("abbreviations such as CST name several zones")
    return None
