"""teamlore's own format: one message to a line."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, StringConstraints, ValidationError

from bot.importers import limits
from bot.importers.files import BadFileError, File
from bot.importers.source import Assumed, Item, Skipped, Source, Unreadable
from bot.importers.times import parse_time
from bot.payload import Payload, first_problem
from memory.diary.events import FILES_WORKSPACE, ChannelInfo, PersonInfo, Posted, Visibility

_FIELD_NAME = re.compile(r'"(id|channel|author|time|text)"\s*:')
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_WEB_ADDRESS = re.compile(r"https?://[\w./?#=&%:~+@-]{1,1000}", re.ASCII)
_Label = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=limits.MAX_NAME_CHARACTERS),
    BeforeValidator(lambda raw: raw.replace("\0", "") if isinstance(raw, str) else raw),
]
_Name = Annotated[_Label, StringConstraints(min_length=1)]


class _Line(Payload):
    id: _Name
    channel: _Name
    author: _Name
    time: Annotated[datetime, BeforeValidator(lambda raw: parse_time(str(raw)))]
    text: str
    thread: _Label = ""
    meeting: _Label = ""
    url: str = ""
    automatic: bool = False


def is_json_lines(head: str) -> bool:
    """One field may be missing, so that the mistake is named instead of the whole file being unknown."""
    lines = (line for line in head.splitlines() if line.lstrip().startswith("{"))
    return not head.lstrip().startswith("[") and any(
        len(set(_FIELD_NAME.findall(line))) >= 4 for line in lines
    )


def read_json_lines(file: File, timezone: ZoneInfo) -> Source:
    file.refuse_above(limits.MAX_FILE_BYTES, "one file")
    return Source("JSON Lines", FILES_WORKSPACE, _items(file, timezone))


def first_bad_line(file: File) -> Unreadable | None:
    return next((line for line in _messages(file) if isinstance(line, Unreadable)), None)


def _items(file: File, timezone: ZoneInfo) -> Iterator[Item]:
    announced: set[Item] = set()
    for line in _messages(file):
        if isinstance(line, Unreadable):
            yield line
            continue
        if not line.text.strip():
            yield Skipped("messages with no text")
            continue
        preliminaries: list[Item] = [
            ChannelInfo(line.channel, line.channel, Visibility.OPERATOR),
            PersonInfo(line.author, line.author, line.author),
        ]
        if not line.time.tzinfo:
            preliminaries.append(Assumed(f"Times without a zone in {file.path} were read as {timezone}."))
        yield from (item for item in preliminaries if item not in announced)
        announced.update(preliminaries)
        yield Posted(
            channel=line.channel,
            source_id=line.id,
            author=line.author,
            said_at=line.time if line.time.tzinfo else line.time.replace(tzinfo=timezone),
            text=line.text,
            thread=line.thread or None,
            meeting=line.meeting or None,
            url=line.url if _WEB_ADDRESS.fullmatch(line.url) else None,
            is_automatic=line.automatic,
        )


def _messages(file: File) -> Iterator[_Line | Unreadable]:
    # The diary would take a second message under one id for a repeat of the first, and drop it unseen.
    text_hashes: dict[int, int] = {}
    try:
        with file.open_text(errors="surrogateescape") as stream:
            for number, text in enumerate(_bounded_lines(stream), start=1):
                if not text.strip() and len(text) <= limits.MAX_LINE_CHARACTERS:
                    continue
                line = _parse(text)
                if isinstance(line, _Line):
                    if text_hashes.setdefault(hash((line.channel, line.id)), hash(line.text)) == hash(
                        line.text
                    ):
                        yield line
                        continue
                    line = 'an earlier message in this channel has the same "id"'
                yield Unreadable(f"{file.path}, line {number}", line)
    except BadFileError as error:
        yield error.unreadable


def _bounded_lines(stream: IO[str]) -> Iterator[str]:
    """Of a line that is too long, only the beginning."""
    size = limits.MAX_LINE_CHARACTERS + 1
    while line := stream.readline(size):
        yield line.removesuffix("\n")
        while line and not line.endswith("\n"):
            line = stream.readline(size)


def _parse(text: str) -> _Line | str:
    """The message, or what is wrong with the line."""
    if len(text) > limits.MAX_LINE_CHARACTERS:
        return f"longer than {limits.MAX_LINE_CHARACTERS:,} characters, the limit"
    if _UNDECODED_BYTE.search(text):
        return "not UTF-8 text; save the file as UTF-8"
    try:
        return _Line.model_validate(json.loads(text))
    except ValidationError as error:
        return first_problem(error)
    except json.JSONDecodeError as error:
        return f"not valid JSON at column {error.colno}"
    except (RecursionError, ValueError):
        return "JSON with too many levels or digits"
