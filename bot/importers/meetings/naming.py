"""A meeting's title and date, from its heading and the names of its file and folders."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from pathlib import PurePath

from bot.importers.meetings.speech import split_label
from bot.importers.times import parse_time

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE_AND_TIME = re.compile(
    r"(?P<utc>GMT)?(?<!\d)(?:"
    r"(?P<year>(?:19|20)\d\d)(?:[-_./年](?P<month>\d\d?)[-_./月](?P<day>\d\d?)日?|(?P<mm>\d\d)(?P<dd>\d\d))"
    rf"|(?P<spelled>{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}}|\d\d?[-./]\d\d?[-./]\d{{4}})"
    r")(?!\d)"
    r"(?:(?:,? at |[-_T, ]{1,3})(?P<clock>\d\d?[:._]\d\d(?:[:._]\d\d)?|\d{6})(?!\d) ?(?P<half>[ap]m\b)?"
    r" ?(?P<zone>(?:GMT|UTC|Z\b)(?P<hours>[+-]\d\d?)?(?:[:_](?P<minutes>\d\d))?)?)?",
    re.IGNORECASE,
)
# What the apps add to a name, and what people call a file that has no name of its own.
_FILLER = re.compile(
    r"(?<![a-z])(?:(?:meeting|audio)[ _-])?(?:transcript(?:ion)?s?|recordings?(?:newchat)?|subtitles|cc|chat"
    r"|(?:saved[ _])?(?:closed[ _])?captions?|saved[ _](?:new[ _])?chat|notes by gemini)(?![a-z])"
    r"|\(\d\)|\d{9,11}$|\d{3,4}x\d{3,4}",
    re.IGNORECASE,
)
_NO_TITLE = re.compile(
    r"meetings?|downloads|desktop|documents|te?mp|zoom|teams|meet|attendees|", re.IGNORECASE
)
_NOT_THE_MEETING = re.compile(r"\b(exported|downloaded|generated|printed)\b", re.IGNORECASE)
_LONGEST_TITLE = 120
_FOLDERS_SEARCHED = 3  # enough for 2024/03/05/; further up, a date is about something else


@dataclass(frozen=True, slots=True)
class When:
    day: date
    clock: time | None = None  # with a zone, if one was given


def find_date(heading: Sequence[str], path: PurePath) -> When | None:
    folders = path.parent.parts[-_FOLDERS_SEARCHED:]
    places = [*_about_the_meeting(heading), path.name, *reversed(folders), "/".join(folders)]
    return next((when for place in places if (when := _date_in(place))), None)


def unclear_date(heading: Sequence[str], path: PurePath) -> str | None:
    """Text that looks like a date, for when `find_date` could make nothing of it."""
    found = _DATE_AND_TIME.search("\n".join([*_about_the_meeting(heading), path.name, path.parent.name]))
    return found["spelled"] if found else None


def find_title(heading: Sequence[str], path: PurePath) -> str | None:
    labels = [split_label(line) for line in heading]
    stated = [
        text
        for label, text in filter(None, labels)
        if re.search("title|topic|subject|题|^meeting$", label.lower())
    ]
    top_line = [
        line for line in _about_the_meeting(heading)[:1] if not re.match(r"(?i)(date|attendees)\b|\d+$", line)
    ]
    names = [name.replace("_", " ") for name in (_without_date(path.stem), _without_date(_folder_name(path)))]
    for candidate in (*stated, *top_line, *names):
        title = _tidy(_FILLER.sub(" ", _without_date(candidate)))
        if not _NO_TITLE.fullmatch(title) and len(title) <= _LONGEST_TITLE:
            return f"Meeting {title}" if title.isdigit() else title
    return None


def own_name(path: PurePath) -> str:
    """What sets a file's name apart. It is the same for a transcript and its chat log, and may be empty."""
    name = _tidy(_FILLER.sub(" ", path.stem))
    return "" if _NO_TITLE.fullmatch(name) else name


def known_as(path: PurePath) -> str:
    """What a person would type for the meeting: the name of its file, or else of its folder."""
    name, folder = own_name(path), _folder_name(path)
    return ((path.stem if name.isdigit() else name) or ("" if _NO_TITLE.fullmatch(folder) else folder))[
        :_LONGEST_TITLE
    ]


def _folder_name(path: PurePath) -> str:
    return re.sub(r"(?i)\.zip$", "", path.parent.name)


def _about_the_meeting(heading: Sequence[str]) -> list[str]:
    return [line[:500] for line in heading if line and not _NOT_THE_MEETING.search(line)]


def _without_date(text: str) -> str:
    return _DATE_AND_TIME.sub(" ", text)


def _tidy(text: str) -> str:
    text = re.sub(r"\( *[A-Z]{0,4} *\)", " ", text)  # what is left of "(2024-03-05 14:00 CET)"
    return " ".join(text.split()).strip(" -–—_.,:#=")


def _date_in(text: str) -> When | None:
    for found in _DATE_AND_TIME.finditer(text):
        with suppress(ValueError):
            if found["spelled"]:
                return When(parse_time(found["spelled"]).date(), _clock(found))
            month, day = found["month"] or found["mm"], found["day"] or found["dd"]
            return When(date(int(found["year"]), int(month), int(day)), _clock(found))
    return None


def _clock(found: re.Match[str]) -> time | None:
    if not found["clock"]:
        return None
    spelling = ":".join(re.findall(r"\d\d?", found["clock"])) + (found["half"] or "").upper()
    layout = ("%I" if found["half"] else "%H") + ":%M" + ":%S" * (spelling.count(":") - 1)
    with suppress(ValueError):
        clock = (
            datetime.strptime(spelling, layout + ("%p" if found["half"] else "")).replace(tzinfo=UTC).time()
        )
        if not (found["utc"] or found["zone"]):
            return clock
        hours = found["hours"] or "+0"
        offset = timedelta(hours=int(hours), minutes=int(hours[0] + (found["minutes"] or "0")))
        return clock.replace(tzinfo=timezone(offset))
    return None
