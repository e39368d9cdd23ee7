"""One Slack workspace, as the live bot needs it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from pydantic import ValidationError

from bot.commands.reply import Block
from bot.live.platform import EARLIER_MESSAGES, Heard, Page, Place, ThreadsListed
from bot.live.uploads import download, may_be_transcript
from bot.slack import blocks as block_kit
from bot.slack.api import RefusedError, SlackApi, next_cursor
from bot.slack.markup import Names, plain_text
from bot.slack.messages import (
    ANY_WORKSPACE_URL,
    channel_info,
    message_events,
    person_info,
    time_of,
    unlisted_author,
)
from bot.slack.payloads import SlackChannel, SlackMessage, SlackUser, Stamp
from config.slack import SlackSettings
from memory.capture.membership import Rights
from memory.capture.scans import Scan, ThreadSummary
from memory.capture.uploads import Attached, AttachedFile
from memory.db.columns import now
from memory.diary.events import ChannelInfo, PersonInfo, Platform, Posted, WorkspaceInfo

PAGE_SIZE = 200
CHANNEL_TYPES = "public_channel,private_channel"
# A retention policy removes history by age, without a word. It can hardly be the cause when the channel's
# missing oldest message is younger than any policy allows, or barely older than one that is still there.
SHORTEST_RETENTION, OLDEST_MARGIN = timedelta(days=1), timedelta(hours=1)


class SlackTeam:
    def __init__(self, settings: SlackSettings, token: str) -> None:
        self._settings = settings
        self.api = SlackApi(settings, token)
        identity = self.api.call("auth.test", is_urgent=True)
        self.workspace = WorkspaceInfo(Platform.SLACK, identity["team_id"], identity.get("team", ""))
        self.bot_user: str = identity["user_id"]
        self.bot_id: str = identity.get("bot_id", "")
        self._url: str = identity.get("url", ANY_WORKSPACE_URL)
        self._people: dict[str, str] = {}
        self._public_channels: dict[str, str] = {}
        self._channels: set[str] = set()
        self._names = Names(self._people, self._public_channels)

    def people(self) -> list[PersonInfo]:
        return [self._person(user) for user in self.api.listed("users.list", "members")]

    def person(self, person: str, *, is_urgent: bool = False) -> PersonInfo:
        return self._person(self.api.call("users.info", user=person, is_urgent=is_urgent)["user"])

    def rights(self, person: str) -> Rights:
        info = self.person(person, is_urgent=True)
        joined = []
        if info.is_active:
            try:
                joined = self.api.listed(
                    "users.conversations", "channels", user=person, types=CHANNEL_TYPES, is_urgent=True
                )
            except RefusedError as error:
                if error.code != "user_not_found":  # as for someone from another organisation
                    raise
        return Rights(info, frozenset(SlackChannel.model_validate(raw).id for raw in joined))

    def channels(self) -> list[str]:
        listed = self.api.listed("conversations.list", "channels", types=CHANNEL_TYPES)
        channels = [self._channel(raw) for raw in listed]
        for gone in self._public_channels.keys() - {channel.id for channel in channels}:
            self.forget_name(gone)
        return [channel.id for channel in channels if channel.is_member]

    def open_channels(self) -> set[str]:
        return set(self._public_channels)

    def channel(self, channel: str) -> ChannelInfo | None:
        try:
            found = self._channel(self.api.call("conversations.info", channel=channel)["channel"])
            if found.is_direct or not (found.is_member or found.is_archived):
                return None
            members = self.api.listed("conversations.members", "members", channel=channel)
        except RefusedError as error:
            # Without the scopes for direct messages, Slack refuses even to describe one.
            if error.code not in ("channel_not_found", "not_in_channel", "missing_scope"):
                raise
            self.forget_name(channel)
            return None
        return replace(channel_info(found), members=frozenset(members))

    def is_direct(self, channel: str) -> bool:
        """For a reaction, which does not say what kind of conversation it is in."""
        if channel not in self._channels:
            self.channel(channel)
        return channel not in self._channels

    def forget_name(self, channel: str) -> None:
        self._public_channels.pop(channel, None)

    def heard(self, message: SlackMessage, channel: str) -> list[Heard]:
        """Nothing for the bot's own messages, or for questions put to it."""
        current = message.message or message
        if self._is_own(current):
            return []
        events = message_events(message, channel, self._names, self._url)
        posted = next((event for event in events if isinstance(event, Posted)), None)
        if posted is None:
            return list(events)
        if self._is_question(current) and not current.edited.ts:
            return []
        app = [] if current.user or not current.bot_id else [unlisted_author(current)]
        files = tuple(
            AttachedFile(file.id, file.name, url)
            for file in current.files
            if may_be_transcript(file.name) and (url := file.url_private_download or file.url_private)
        )
        attached = [Attached(channel, posted.source_id, files)] if current.files or message.message else []
        return [*app, *events, *attached]

    def words(self, markup: str) -> str:
        """A question or a command as typed, without the bot's own name."""
        return (
            plain_text(markup.replace(f"<@{self.bot_user}>", " "), self._names).strip().lstrip(":,").strip()
        )

    def history(self, scan: Scan) -> Page:
        """By time, not by Slack's cursors, which would have expired when a scan resumes."""
        if scan.thread:
            method, bounds = "conversations.replies", {"ts": scan.thread, "oldest": scan.cursor}
        else:
            oldest = f"{max(scan.floor.timestamp(), 0):.6f}" if scan.floor else None
            method, bounds = "conversations.history", {"latest": scan.cursor, "oldest": oldest}
        page, is_limited = Page(), False
        try:
            for answer in self.api.pages(method, channel=scan.channel, limit=PAGE_SIZE, **bounds):
                for raw in answer.get("messages") or ():
                    self._add(page, scan, raw)
                is_limited |= bool(answer.get("is_limited"))
                if page.returned.keys() - {scan.thread}:
                    page.has_more = bool(next_cursor(answer) or answer.get("has_more"))
                    break
        except RefusedError as error:
            if error.code != "thread_not_found":
                raise
            if self._shows_history_before(scan.channel, scan.thread):
                page.mark_thread_deleted(with_first=False)
            return page
        if scan.thread:
            page.has_newest = not page.has_more
        elif times := [*page.returned.values(), *filter(None, [scan.cursor_at])]:
            page.has_newest, page.threads_listed = scan.cursor is None, ThreadsListed.BEGUN_IN_PAGE
            if not (page.has_more or is_limited):
                beyond_retention = min(min(times) - OLDEST_MARGIN, now() - SHORTEST_RETENTION)
                page.is_whole_back_to = max(beyond_retention, scan.floor or beyond_retention)
        return page

    def earlier(self, place: Place, before: str) -> dict[str, str]:
        thread = self.api.listed(
            "conversations.replies", "messages", channel=place.channel, ts=place.thread, is_urgent=True
        )
        messages = (SlackMessage.model_validate(raw) for raw in thread)
        said = [m for m in messages if float(m.ts) < float(before) and not m.bot_id and not m.subtype]
        return {message.ts: self.words(message.text) for message in said[-EARLIER_MESSAGES:]}

    def download(self, url: str) -> bytes:
        hosts = (self._settings.files_url, self._settings.api_url)
        return download(url, hosts, {"Authorization": f"Bearer {self.api.token}"})

    def fitting(self, blocks: Sequence[Block]) -> int:
        return block_kit.fitting(blocks)

    def post(self, place: Place, blocks: Sequence[Block]) -> None:
        self.api.call(
            "chat.postMessage", channel=place.channel, thread_ts=place.thread, **block_kit.message(blocks)
        )

    def message(self, person: str, blocks: Sequence[Block]) -> None:
        self.post(Place(person), blocks)

    def _shows_history_before(self, channel: str, ts: str) -> bool:
        """Slack finds a thread no more once it is deleted, but also once it is too old."""
        return bool(
            self.api.call("conversations.history", channel=channel, latest=ts, limit=1).get("messages")
        )

    def _add(self, page: Page, scan: Scan, raw: Any) -> None:
        try:
            ts = Stamp.model_validate(raw).ts
            # Every page of replies begins with their parent, which says nothing of what lies between.
            if ts is None or ts == scan.cursor or (scan.cursor and ts == scan.thread):
                return
            page.returned[ts] = time_of(ts)
            message = SlackMessage.model_validate(raw)
        except ValidationError:
            page.has_unreadable = True
            return
        page.heard += self.heard(message, scan.channel)
        if message.reply_count and not scan.thread:
            latest = message.latest_reply or ""
            page.threads.append(ThreadSummary(ts, message.reply_count, latest, time_of(latest or ts)))

    def _is_own(self, message: SlackMessage) -> bool:
        return message.user == self.bot_user or (bool(message.bot_id) and message.bot_id == self.bot_id)

    def _is_question(self, message: SlackMessage) -> bool:
        return message.text.lstrip().startswith(f"<@{self.bot_user}>") and not message.files

    def _person(self, raw: object) -> PersonInfo:
        person = person_info(SlackUser.model_validate(raw), self.workspace.external_id)
        self._people[person.external_id] = person.name
        return person

    def _channel(self, raw: object) -> SlackChannel:
        channel = SlackChannel.model_validate(raw)
        if not channel.is_direct:
            self._channels.add(channel.id)
        if channel.is_private or channel.is_direct:
            self.forget_name(channel.id)
        elif channel.name:
            self._public_channels[channel.id] = channel.name
        return channel
