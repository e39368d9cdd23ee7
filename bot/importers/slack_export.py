"""Slack's export: lists of people and channels, and a folder of daily files for each conversation."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from bot.importers.files import BadFileError, File
from bot.importers.json_stream import Record, read_records
from bot.importers.source import Assumed, Item, Skipped, Source, Unreadable
from bot.slack.markup import Names
from bot.slack.messages import channel_info, message_events, person_info, unlisted_author
from bot.slack.payloads import SlackChannel, SlackMessage, SlackUser
from memory.diary.events import Platform, Posted, WorkspaceInfo

# An export tells a conversation's kind by the list that it is in.
_CONVERSATION_LISTS: dict[str, dict[str, bool]] = {
    "channels.json": {},
    "groups.json": {"is_private": True},
    "dms.json": {"is_im": True},
    "mpims.json": {"is_mpim": True},
}
_USER_LISTS = ("org_users.json", "users.json")
_BOOKKEEPING = (
    "canvases.json",
    "content_flags.json",
    "file_conversations.json",
    "huddle_transcripts.json",
    "integration_logs.json",
    "lists.json",
)
_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json", re.IGNORECASE)
_EXPORT_NAME = re.compile(r"(.+) Slack export\b", re.IGNORECASE)


@dataclass(slots=True)
class SlackExport:
    root: PurePath
    lists: dict[str, File] = field(default_factory=dict)
    days_by_folder: dict[str, list[File]] = field(default_factory=lambda: defaultdict(list))


def find_slack_exports(files: Sequence[File]) -> tuple[list[SlackExport], list[File]]:
    """The exports among these files, however they are wrapped, and the files that belong to none."""
    with_people = {file.path.parent for file in files if file.path.name.lower() in _USER_LISTS}
    with_days = {file.path.parent.parent for file in files if is_day_file(file)}
    roots = [file.path.parent for file in files if file.path.name.lower() in _CONVERSATION_LISTS]
    exports = {root: SlackExport(root) for root in roots if root in with_people or root in with_days}
    others = []
    for file in files:
        name, folder = file.path.name.lower(), file.path.parent
        if folder in exports and (name in _CONVERSATION_LISTS or name in _USER_LISTS):
            exports[folder].lists[name] = file
        elif folder.parent in exports and is_day_file(file):
            exports[folder.parent].days_by_folder[_folder_key(folder.name)].append(file)
        elif not (folder in exports and name in _BOOKKEEPING):
            others.append(file)
    for export in exports.values():
        # An organisation's export lists everybody once, above its teams/NAME/ folders.
        organisation = exports.get(export.root.parent.parent)
        if organisation and "org_users.json" in organisation.lists:
            export.lists.setdefault("org_users.json", organisation.lists["org_users.json"])
    above_teams = {root.parent.parent for root in exports}
    return [
        export for root, export in exports.items() if export.days_by_folder or root not in above_teams
    ], others


def is_day_file(file: File) -> bool:
    return _DAY_FILE.fullmatch(file.path.name) is not None


def read_slack_export(export: SlackExport) -> Source:
    problems: list[Unreadable] = []
    users = {user.id: user for name in _USER_LISTS for user in _listed(export, name, SlackUser, problems)}
    channels = [
        channel.model_copy(update=kind)
        for name, kind in _CONVERSATION_LISTS.items()
        for channel in _listed(export, name, SlackChannel, problems)
    ]
    # Without its users the team cannot be told, and a sound copy would later come in as another team.
    if problems and not (users and channels):
        raise BadFileError(problems[0].place, problems[0].problem)
    if not channels:
        raise BadFileError(export.root, "a Slack export that lists no channels")
    team_id = _team_id(list(users.values())) or _stand_in_team_id(users.values(), channels)
    named = _EXPORT_NAME.match(export.root.name)
    workspace = WorkspaceInfo(Platform.SLACK, team_id, named[1] if named else "")
    return Source("Slack export", workspace, _items(export, team_id, users.values(), channels, problems))


def _listed(export: SlackExport, name: str, model: type[Record], problems: list[Unreadable]) -> list[Record]:
    records = list(read_records(export.lists[name], model)) if name in export.lists else []
    problems += [record for record in records if isinstance(record, Unreadable)]
    return [record for record in records if not isinstance(record, Unreadable)]


def _team_id(users: Sequence[SlackUser]) -> str:
    """People from other organisations are listed too, so go by the owner, or else by the majority."""
    owners = [user for user in users if user.is_primary_owner and user.team_id]
    teams = Counter(user.team_id for user in owners or users if user.team_id)
    return teams.most_common(1)[0][0] if teams else ""


def _stand_in_team_id(users: Iterable[SlackUser], channels: Iterable[SlackChannel]) -> str:
    """Slack never drops an account from the list, so the first one marks a team as it grows."""
    accounts = [(user.id, user.name, user.real_name or user.profile.real_name) for user in users]
    first = min(accounts or [(channel.id, channel.name, channel.creator) for channel in channels])
    return "export-" + hashlib.sha256(ascii(first).encode()).hexdigest()[:12]


def _items(
    export: SlackExport,
    team_id: str,
    users: Iterable[SlackUser],
    channels: Sequence[SlackChannel],
    problems: Iterable[Unreadable],
) -> Iterator[Item]:
    yield from problems
    people = [person_info(user, team_id) for user in users]
    if not people:
        yield Assumed(f"{export.root} lists no users, so everyone in it counts as a guest.")
    yield from people
    yield from (channel_info(channel) for channel in channels if not channel.is_direct)
    public = {
        channel.id: channel.name for channel in channels if not (channel.is_private or channel.is_direct)
    }
    names = Names({person.external_id: person.name for person in people}, public)
    introduced = set(names.people)
    for channel, days in _conversations(export, channels):
        if isinstance(channel, Unreadable):
            yield channel
            continue
        for message in (record for day in days for record in read_records(day, SlackMessage)):
            if channel.is_direct:
                yield Skipped("direct messages")
            elif isinstance(message, Unreadable):
                yield message
            else:
                yield from _message_items(message, channel.id, names, introduced)


def _conversations(
    export: SlackExport, channels: Sequence[SlackChannel]
) -> Iterator[tuple[SlackChannel | Unreadable, list[File]]]:
    owners: dict[str, dict[str, SlackChannel]] = defaultdict(dict)
    for channel in channels:
        for key in (channel.id, channel.name):
            owners[_folder_key(key)][channel.id] = channel
    for folder, days in export.days_by_folder.items():
        # Guessing a folder's channel could show a private one to everybody.
        match list(owners[folder].values()):
            case [channel]:
                yield channel, days
            case found:
                problem = (
                    f"{'several channels' if found else 'no channel'} of this name in the export's lists"
                )
                yield Unreadable(str(days[0].path.parent), f"{problem}, so its readers are unknown"), days


def _message_items(message: SlackMessage, channel: str, names: Names, introduced: set[str]) -> Iterator[Item]:
    events = message_events(message, channel, names)
    if not events:
        yield Skipped("messages with no text")
    for event in events:
        if isinstance(event, Posted) and event.author not in introduced:
            introduced.add(event.author)
            yield unlisted_author(message)
        yield event


def _folder_key(name: str) -> str:
    # macOS stores accented names decomposed.
    return unicodedata.normalize("NFC", name)
