"""Slash commands, buttons and dialogs. Each is acknowledged at once, and answered privately."""

import re
from collections.abc import Sequence
from typing import Any

from bot.commands.invocation import split_name, top_level_names, wanted_by_button
from bot.commands.reply import Block, say
from bot.live.dispatch import CommandRequest, Dispatcher
from bot.live.platform import Place, PlatformError
from bot.payload import Identifier, IdentifierOrEmpty, Many, Payload
from bot.slack import blocks as block_kit
from bot.slack.payloads import Timestamp
from bot.slack.team import SlackTeam
from config.chat import ChatSettings

_CHANNEL = re.compile(r"<#(\w+)\|?([^<>]*)>")


class _Slash(Payload):
    command: str
    text: str = ""
    user_id: Identifier
    channel_id: Identifier
    response_url: str


class _Named(Payload):
    id: IdentifierOrEmpty = ""


class _Action(Payload):
    action_id: str
    value: str = ""


class _Threaded(Payload):
    thread_ts: Timestamp | None = None


class _Press(Payload):
    user: _Named
    channel: _Named = _Named()
    container: _Threaded = _Threaded()
    message: _Threaded = _Threaded()
    actions: Many[_Action]
    trigger_id: str = ""
    response_url: str


class _Pending(Payload):
    """A command and where its reply goes. A dialog carries one while it asks for the last argument."""

    command: str
    text: str
    channel: str
    thread: str | None = None
    response_url: str


class SlackInteractions:
    def __init__(self, team: SlackTeam, dispatcher: Dispatcher, settings: ChatSettings) -> None:
        self._team, self._dispatcher, self._settings = team, dispatcher, settings

    def command(self, body: dict[str, Any]) -> None:
        slash = _Slash.model_validate(body)
        # Whoever picked a channel can see its name, and the reply is theirs alone.
        text = self._team.words(_CHANNEL.sub(lambda found: f"#{found[2] or found[1]}", slash.text))
        own = top_level_names(self._settings).get(slash.command.removeprefix("/"))
        name, text = (own, text) if own else split_name(text)
        self._run(
            slash.user_id,
            _Pending(command=name, text=text, channel=slash.channel_id, response_url=slash.response_url),
        )

    def press(self, body: dict[str, Any]) -> None:
        press = _Press.model_validate(body)
        for action in press.actions[:1]:
            pending = _Pending(
                command=action.action_id.partition(":")[0],
                text=action.value,
                channel=press.channel.id,
                thread=press.container.thread_ts or press.message.thread_ts,
                response_url=press.response_url,
            )
            if not self._opened_dialog(pending, press.trigger_id):
                self._run(press.user.id, pending)

    def submit(self, body: dict[str, Any]) -> None:
        view = body["view"]
        pending = _Pending.model_validate_json(view["private_metadata"])
        answer = view["state"]["values"][block_kit.ANSWER][block_kit.ANSWER]["value"] or ""
        completed = pending.model_copy(update={"text": f"{pending.text} {answer}"})
        self._run(_Named.model_validate(body["user"]).id, completed)

    def _opened_dialog(self, pending: _Pending, trigger_id: str) -> bool:
        if not (wanted := wanted_by_button(pending.command, pending.text)):
            return False
        view = block_kit.dialog(*wanted, pending.model_dump_json())
        try:
            self._team.api.call("views.open", trigger_id=trigger_id, view=view, is_urgent=True)
        except PlatformError as error:
            self._respond(pending, say(f"{error} Press the button again.").blocks)
        return True

    def _run(self, person: str, pending: _Pending) -> None:
        place = Place(pending.channel, pending.thread) if pending.channel else None
        self._respond(
            pending, self._dispatcher.run(CommandRequest(person, place, pending.command, pending.text))
        )

    def _respond(self, pending: _Pending, blocks: Sequence[Block]) -> None:
        private = {"response_type": "ephemeral", "replace_original": False}
        thread = {"thread_ts": pending.thread} if pending.thread else {}
        self._team.api.respond(pending.response_url, block_kit.message(blocks) | private | thread)
