"""The way in: finds what a path holds, by its content, and opens each source in it."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.importers.discord_export import is_discord_export, read_discord_export
from bot.importers.files import BadFileError, File, files_in_folder, files_in_zip, is_zip
from bot.importers.json_lines import is_json_lines, read_json_lines
from bot.importers.slack_export import find_slack_exports, read_slack_export
from bot.importers.source import Source


def open_sources(
    path: Path, *, timezone: ZoneInfo, meeting_date: date | None = None, title: str | None = None
) -> Iterator[Source]:
    files = files_in_folder(path) if path.is_dir() else [File.on_disk(path)]
    sources = list(_sources(files, timezone))
    if not sources:
        raise BadFileError(path, "not a Slack export, DiscordChatExporter JSON, JSON Lines or a transcript")
    yield from sources


def _sources(files: Sequence[File], timezone: ZoneInfo) -> Iterator[Source]:
    exports, others = find_slack_exports(files)
    yield from map(read_slack_export, exports)
    for file in others:
        head = file.head()
        if is_zip(head):
            yield from _sources(files_in_zip(file), timezone)
        elif is_discord_export(head):
            yield read_discord_export(file)
        elif is_json_lines(head):
            yield read_json_lines(file, timezone)
