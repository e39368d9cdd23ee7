"""What each of Slack's events does. Every change is committed before the event is acknowledged."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

from bot.live.dispatch import BotMention
from bot.live.platform import Place
from bot.live.workspace import LiveWorkspace
from bot.payload import Identifier, IdentifierOrEmpty, Payload
from bot.slack.messages import emoji_name, time_of
from bot.slack.payloads import SlackChannel, SlackMessage, SlackUser, Timestamp
from bot.slack.team import SlackTeam
from memory.capture import controls
from memory.capture.membership import close_to_non_members, remove_member
from memory.capture.uploads import erase_file
from memory.diary.events import Reacted

_DIRECT = ("im", "mpim", "app_home")


class _Located(Payload):
    channel: Identifier
    channel_type: str = ""
    user: IdentifierOrEmpty = ""


class _Item(Payload):
    channel: IdentifierOrEmpty = ""
    ts: Timestamp | None = None


class _Reaction(Payload):
    user: Identifier
    reaction: str
    item: _Item
    event_ts: Timestamp


class _IdChange(Payload):
    old_channel_id: Identifier
    new_channel_id: Identifier


class _FileEvent(Payload):
    file_id: Identifier


class SlackEvents:
    def __init__(self, team: SlackTeam, live: LiveWorkspace, commands: Executor) -> None:
        self._team, self._live, self._commands = team, live, commands

    def handle(self, event: dict[str, Any]) -> None:
        """Raises ValidationError for an event that lacks what its type promises."""
        live = self._live
        match event.get("type"):
            case "message":
                self._message(SlackMessage.model_validate(event), _Located.model_validate(event))
            case "app_mention":
                self._mention(SlackMessage.model_validate(event), _Located.model_validate(event).channel)
            case "reaction_added" | "reaction_removed" as kind:
                self._reaction(_Reaction.model_validate(event), is_present=kind == "reaction_added")
            case "member_left_channel":
                self._left(_Located.model_validate(event))
            case "channel_left" | "group_left":
                self._removed_from(_Located.model_validate(event).channel)
            case "member_joined_channel" | "channel_shared" | "channel_unshared":
                live.roster.refresh(channel=_Located.model_validate(event).channel)
            case "channel_rename" | "group_rename":
                live.roster.refresh(channel=SlackChannel.model_validate(event.get("channel")).id)
            case "channel_deleted" | "group_deleted":
                channel = _Located.model_validate(event).channel
                self._team.forget_name(channel)
                live.change_channel(channel, controls.erase_deleted_channel).result()
            case "channel_id_changed":
                self._new_id(_IdChange.model_validate(event))
            case "user_change" | "team_join":
                live.roster.refresh(person=SlackUser.model_validate(event.get("user")).id)
            case "file_deleted":
                live.change(partial(erase_file, file_id=_FileEvent.model_validate(event).file_id)).result()
            case "app_uninstalled":
                live.hide_everything().result()

    def _message(self, message: SlackMessage, where: _Located) -> None:
        if where.channel_type in _DIRECT or message.subtype == "message_replied":
            return
        # Slack has no event for a channel that turns private, only this notice.
        if message.subtype in ("channel_convert_to_private", "channel_convert_to_public"):
            self._team.forget_name(where.channel)
            self._live.change(lambda to: close_to_non_members(to, self._live.id, [where.channel])).result()
            self._live.roster.refresh(channel=where.channel)
        if heard := self._team.heard(message, where.channel):
            self._live.hear(heard).result()

    def _mention(self, message: SlackMessage, channel: str) -> None:
        if message.user and not (message.bot_id or message.edited.ts):
            place = Place(channel, message.thread_ts or message.ts)
            mention = BotMention(message.user, place, message.ts, self._team.words(message.text))
            self._commands.submit(self._live.dispatcher.answer, mention)

    def _reaction(self, event: _Reaction, *, is_present: bool) -> None:
        item = event.item
        if item.ts and item.channel and not self._team.is_direct(item.channel):
            emoji, at = emoji_name(event.reaction), time_of(event.event_ts)
            self._live.hear([Reacted(item.channel, item.ts, event.user, emoji, at, is_present)]).result()

    def _left(self, event: _Located) -> None:
        if event.user == self._team.bot_user:
            self._removed_from(event.channel)
        else:
            self._live.change(lambda to: remove_member(to, self._live.id, event.channel, event.user)).result()
            self._live.roster.refresh(channel=event.channel)

    def _removed_from(self, channel: str) -> None:
        self._live.change_channel(channel, controls.hide).result()
        self._live.roster.refresh(channel=channel)  # the event may be a late one, and the bot back already

    def _new_id(self, change: _IdChange) -> None:
        old, new = change.old_channel_id, change.new_channel_id
        self._live.change(lambda to: controls.change_external_id(to, self._live.id, old, new)).result()
        self._live.roster.refresh(channel=old)
        self._live.roster.refresh(channel=new)
