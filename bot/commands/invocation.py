"""Turns what someone typed into a chat command and its arguments."""

from collections.abc import Iterable, Sequence

from rapidfuzz import process

from bot.commands.chat import CHAT_COMMANDS, ChatCommand, Parameter
from config.chat import ChatSettings
from memory.errors import BadInputError

MAX_TYPED_CHARS = 4000


def find_command(name: str, settings: ChatSettings) -> ChatCommand:
    for command in CHAT_COMMANDS:
        if command.name == name.lower():
            return command
    near = process.extractOne(name[:40].lower(), [c.name for c in listed_commands()], score_cutoff=75)
    guess = f" Did you mean {near[0]}?" if near else ""
    raise BadInputError(f"There is no such command.{guess} /{settings.lore_command} help lists them.")


def listed_commands() -> Iterable[ChatCommand]:
    return (command for command in CHAT_COMMANDS if command.is_listed)


def top_level_names(settings: ChatSettings) -> dict[str, str]:
    """The commands that have a slash command of their own, by its name."""
    return {settings.slash_name(c.name): c.name for c in CHAT_COMMANDS if c.is_top_level}


def split_name(text: str) -> tuple[str, str]:
    name, *rest = text.split(maxsplit=1) or ["help"]
    return name, "".join(rest)


def wanted_by_button(name: str, argument: str) -> tuple[ChatCommand, Parameter] | None:
    """What a button leaves out, and a dialog must ask for."""
    command = next((command for command in CHAT_COMMANDS if command.name == name), None)
    missing = command and _first_missing(command, _split_arguments(command, argument))
    return (command, missing) if command and missing else None


def _split_arguments(command: ChatCommand, text: str) -> list[str]:
    if len(text) > MAX_TYPED_CHARS:
        raise BadInputError(f"A command has at most {MAX_TYPED_CHARS:,} characters.")
    return text.strip().split(maxsplit=max(len(command.parameters) - 1, 0))


def _first_missing(command: ChatCommand, arguments: Sequence[str]) -> Parameter | None:
    return next((one for one in command.parameters[len(arguments) :] if not one.is_optional), None)


def checked_arguments(command: ChatCommand, text: str, settings: ChatSettings) -> list[str]:
    arguments = _split_arguments(command, text)
    if missing := _first_missing(command, arguments):
        raise BadInputError(f"The {missing.name} is missing. Use: {usage(command, settings)}")
    if len(arguments) > len(command.parameters):
        raise BadInputError(f"{usage(command, settings)} takes nothing after it.")
    return arguments


def usage(command: ChatCommand, settings: ChatSettings) -> str:
    name = (
        settings.slash_name(command.name)
        if command.is_top_level
        else f"{settings.lore_command} {command.name}"
    )
    return f"/{name} {parameters_hint(command)}".strip()


def parameters_hint(command: ChatCommand) -> str:
    return " ".join(f"[{p.name.upper()}]" if p.is_optional else p.name.upper() for p in command.parameters)
