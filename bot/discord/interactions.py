"""Slash commands, autocomplete, buttons and dialogs. Every reply is private."""

import asyncio
import time
from concurrent.futures import Executor
from dataclasses import replace

import discord

from bot.commands.chat import ChatCommand, Parameter
from bot.commands.invocation import wanted_by_button
from bot.commands.reply import say
from bot.commands.suggestions import suggest
from bot.commands.wording import shorten
from bot.discord.commands import typed_command
from bot.discord.embeds import ButtonIds, Pressed
from bot.discord.messages import place_of, plain_text
from bot.discord.server import DiscordServer
from bot.live.dispatch import CommandRequest, Dispatcher
from bot.live.event_loop import EventLoop
from bot.live.failures import log_failure
from bot.payload import Many, Payload
from config.chat import ChatSettings
from memory.facts.vocabulary import MAX_STATEMENT_CHARS

MAX_CHOICE_CHARS = 100
MAX_DIALOG_LABEL_CHARS = 45
SECONDS_BETWEEN_DRAFTS = 1


class Component(Payload):
    """A pressed button, a submitted dialog, or anything inside one."""

    custom_id: str = ""
    value: str = ""
    components: "Many[Component]" = ()

    @property
    def answer(self) -> str:
        return self.value or "".join(inner.answer for inner in self.components)


class DiscordInteractions:
    def __init__(
        self,
        server: DiscordServer,
        dispatcher: Dispatcher,
        settings: ChatSettings,
        loop: EventLoop,
        commands: Executor,
    ) -> None:
        self._server, self._dispatcher, self._settings = server, dispatcher, settings
        self._loop, self._commands = loop, commands

    async def command(self, interaction: discord.Interaction) -> None:
        typed = typed_command(interaction.data, self._settings)
        text = plain_text(typed.text, self._server.access.guild, names_private=True)
        await self._run(interaction, typed.command, text)

    async def autocomplete(self, interaction: discord.Interaction) -> None:
        focused = typed_command(interaction.data, self._settings).focused
        rights = self._server.access.rights(interaction.user)
        # Not among the commands' threads: with those busy, it would miss its three seconds.
        found = await asyncio.to_thread(
            lambda: suggest(self._dispatcher.person_caller(rights), *focused) if focused else []
        )
        await interaction.response.autocomplete(
            [
                discord.app_commands.Choice(
                    name=shorten(one.shown, MAX_CHOICE_CHARS), value=one.value[:MAX_CHOICE_CHARS]
                )
                for one in found
            ]
        )

    async def press(self, interaction: discord.Interaction, pressed: Pressed, ids: ButtonIds) -> None:
        if interaction.type is discord.InteractionType.modal_submit:
            answer = Component.model_validate(interaction.data).answer
            await self._run(interaction, pressed.command, f"{pressed.argument} {answer}")
        elif wanted := wanted_by_button(pressed.command, pressed.argument):
            await interaction.response.send_modal(_dialog(*wanted, ids.encode(pressed)))
        else:
            await self._run(interaction, pressed.command, pressed.argument)

    async def _run(self, interaction: discord.Interaction, command: str, text: str) -> None:
        await interaction.response.defer(ephemeral=True, thinking=True)
        request = CommandRequest(
            str(interaction.user.id),
            None,
            command,
            text,
            on_text=_Draft(self._server, interaction, self._loop).add,
        )
        if isinstance(interaction.user, discord.Member) and interaction.channel:
            held, is_thread = interaction.permissions, isinstance(interaction.channel, discord.Thread)
            request = replace(
                request,
                place=place_of(interaction.channel),
                rights=self._server.access.rights(interaction.user),
                may_post=held.administrator
                or (held.send_messages_in_threads if is_thread else held.send_messages),
            )
        blocks = await asyncio.wrap_future(self._commands.submit(self._dispatcher.run, request))
        await interaction.edit_original_response(**self._server.rendered(blocks))


class _Draft:
    """Shows a model's answer as it grows. The finished reply takes its place."""

    def __init__(self, server: DiscordServer, interaction: discord.Interaction, loop: EventLoop) -> None:
        self._server, self._interaction, self._loop = server, interaction, loop
        self._text, self._next_at = "", 0.0

    def add(self, text: str) -> None:
        self._text += text
        if time.monotonic() >= self._next_at:
            self._loop.run(self._show())
            self._next_at = time.monotonic() + SECONDS_BETWEEN_DRAFTS

    async def _show(self) -> None:
        try:
            await self._interaction.edit_original_response(
                **self._server.rendered(say(self._text, " …").blocks)
            )
        except (discord.HTTPException, OSError) as error:
            log_failure("show an answer in progress", error)


def _dialog(command: ChatCommand, missing: Parameter, custom_id: str) -> discord.ui.Modal:
    dialog = discord.ui.Modal(title=command.name.capitalize(), custom_id=custom_id)
    label = shorten(missing.description, MAX_DIALOG_LABEL_CHARS)
    dialog.add_item(
        discord.ui.TextInput(label=label, style=discord.TextStyle.long, max_length=MAX_STATEMENT_CHARS)
    )
    dialog.stop()  # its answer is read from its id
    return dialog
