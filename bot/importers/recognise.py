"""The way in: finds what a path or an upload holds, by its content, and opens each source in it."""

import io
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from enum import Enum, auto
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import TypeVar
from zoneinfo import ZoneInfo

from bot.importers import limits
from bot.importers.discord_export import is_discord_export, read_discord_export
from bot.importers.files import (
    BadFileError,
    File,
    files_beside,
    files_in_folder,
    files_in_zip,
    is_folder_on_disk,
    is_zip,
)
from bot.importers.json_lines import first_bad_line, is_json_lines, read_json_lines
from bot.importers.meetings.meeting import MeetingHints, read_meeting
from bot.importers.meetings.naming import own_name
from bot.importers.meetings.transcripts import SUFFIXES, MeetingFiles, is_transcript, pair_up
from bot.importers.meetings.zoom_chat import is_zoom_chat
from bot.importers.slack_export import find_slack_exports, is_day_file, read_slack_export
from bot.importers.source import Skipped, Source, Unreadable

_FORMATS = "a Slack export, DiscordChatExporter JSON, JSON Lines or a meeting transcript"
_Result = TypeVar("_Result")
_Found = Source | Skipped | Unreadable


class _Kind(Enum):
    DISCORD = auto()
    JSON_LINES = auto()
    TRANSCRIPT = auto()
    CHAT_LOG = auto()
    ZIP = auto()
    UNKNOWN = auto()


def open_sources(
    path: Path, *, timezone: ZoneInfo, meeting_date: date | None = None, title: str | None = None
) -> Iterator[Source]:
    """Raises BadInputError if there is nothing to import. The last source reports the files left out."""
    path = path.absolute()  # the folders' names may hold a meeting's date
    hints = MeetingHints(timezone, meeting_date, title)
    is_folder = is_folder_on_disk(path)
    files = files_in_folder(path) if is_folder else [File.on_disk(path)]
    latest: Source | None = None
    left_out: list[Skipped | Unreadable] = []
    for found in _search(files, hints) if is_folder else _open_file(files[0], hints):
        if not isinstance(found, Source):
            left_out.append(found)
            continue
        if latest:
            yield latest
        latest = found
    if latest is None:
        problem = next((found for found in left_out if isinstance(found, Unreadable)), None)
        raise BadFileError(problem.place, problem.problem) if problem else _refusal(path, files, is_folder)
    yield replace(latest, items=chain(latest.items, left_out))


def read_transcript(
    name: str,
    data: bytes,
    *,
    timezone: ZoneInfo,
    meeting_date: date | None = None,
    title: str | None = None,
    audience_id: int | None = None,
    saved_at: float | None = None,
) -> Source:
    """A file uploaded in the stored channel `audience_id`. Raises BadInputError if it is not a transcript."""
    file = File(PurePath(PurePath(name).name), len(data), saved_at or time.time(), partial(io.BytesIO, data))
    file.refuse_above(limits.MAX_TRANSCRIPT_BYTES, "a transcript")
    kind = _kind(file)
    if kind not in (_Kind.TRANSCRIPT, _Kind.CHAT_LOG):
        raise BadFileError(file.path, "not a meeting transcript")
    files = MeetingFiles(file) if kind is _Kind.TRANSCRIPT else MeetingFiles(None, [file])
    return read_meeting(files, MeetingHints(timezone, meeting_date, title, audience_id))


def _kind(file: File) -> _Kind:
    head = file.head()
    if is_zip(head):
        return _Kind.TRANSCRIPT if is_transcript(file, head) else _Kind.ZIP
    if is_discord_export(head):
        return _Kind.DISCORD
    if is_json_lines(head):
        return _Kind.JSON_LINES
    if is_zoom_chat(head):
        return _Kind.CHAT_LOG
    if is_transcript(file, head):
        return _Kind.TRANSCRIPT
    if head.startswith("\ufffd\ufffd") and file.path.suffix.lower() in (*SUFFIXES, ".json", ".jsonl"):
        raise BadFileError(file.path, "not UTF-8 text; save it as UTF-8")
    return _Kind.UNKNOWN


def _open_file(file: File, hints: MeetingHints) -> Iterator[_Found]:
    """A transcript brings the chat log beside it and the reverse, so naming both files gives one meeting."""
    kind = _kind(file)
    if kind not in (_Kind.TRANSCRIPT, _Kind.CHAT_LOG):
        yield from _search([file], hints)
        return
    nearby = [other for other in files_beside(file) if other.path.suffix.lower() in SUFFIXES]
    name = own_name(file.path)
    if name and all(own_name(other.path) for other in nearby):  # no bare chat.txt, so only namesakes matter
        nearby = [other for other in nearby if own_name(other.path) == name]
    kinds = [(file, kind), *((other, _attempt(partial(_kind, other))) for other in nearby)]
    for meeting in _meetings(sorted(kinds, key=lambda pair: pair[0].path)):
        if file in (meeting.transcript, *meeting.chats):
            yield read_meeting(meeting, hints)


def _search(files: Sequence[File], hints: MeetingHints, *, in_zip: bool = False) -> Iterator[_Found]:
    exports, others = find_slack_exports(files)
    for export in exports:
        yield _attempt(partial(read_slack_export, export))
    kinds = [(file, _attempt(partial(_kind, file))) for file in others]
    for file, kind in kinds:
        match kind:
            case Unreadable():
                yield kind
            case _Kind.DISCORD:
                yield _attempt(partial(read_discord_export, file))
            case _Kind.JSON_LINES:
                yield _attempt(partial(read_json_lines, file, hints.timezone))
            case _Kind.ZIP if not in_zip:
                yield from _search_zip(file, hints)
            case _Kind.ZIP if file.path.suffix.lower() == ".zip":
                yield Unreadable(str(file.path), "a zip inside a zip; unpack the outer one first")
            case _Kind.ZIP | _Kind.UNKNOWN:
                yield Skipped("unrelated files")
    meetings = list(_meetings(kinds))
    hints = replace(hints, is_one_of_many=len(meetings) > 1)
    for meeting in meetings:
        yield _attempt(partial(read_meeting, meeting, hints))


def _search_zip(file: File, hints: MeetingHints) -> Iterator[_Found]:
    packed = files_in_zip(file)
    if any(part.path.name == "[Content_Types].xml" for part in packed):  # an Office document
        yield Skipped("unrelated files")
    else:
        yield from _search(packed, hints, in_zip=True)


def _meetings(kinds: Sequence[tuple[File, _Kind | Unreadable]]) -> Iterator[MeetingFiles]:
    transcripts = [file for file, kind in kinds if kind is _Kind.TRANSCRIPT]
    return pair_up(transcripts, [file for file, kind in kinds if kind is _Kind.CHAT_LOG])


def _attempt(read: Callable[[], _Result]) -> _Result | Unreadable:
    try:
        return read()
    except BadFileError as error:
        return error.unreadable


def _refusal(path: Path, files: Sequence[File], is_folder: bool) -> BadFileError:
    if not any(file.size for file in files):
        return BadFileError(path, "is empty")
    if not is_folder and path.suffix.lower() == ".jsonl" and (bad := first_bad_line(files[0])):
        return BadFileError(bad.place, f"{bad.problem}; JSON Lines has one whole message on each line")
    if any(map(is_day_file, files)):
        return BadFileError(path, "only part of a Slack export; import the folder that has channels.json")
    return BadFileError(path, f"holds nothing that is {_FORMATS}" if is_folder else f"not {_FORMATS}")
