"""The table of chat commands as Discord's slash commands, and back."""

from dataclasses import dataclass
from typing import Any

from bot.commands.chat import LORE_SUMMARY, Parameter
from bot.commands.invocation import MAX_TYPED_CHARS, listed_commands, top_level_names
from bot.commands.suggestions import has_suggestions
from bot.commands.wording import shorten
from bot.payload import Many, Payload
from config.chat import ChatSettings

MAX_DESCRIPTION_CHARS = 100
_SUBCOMMAND, _STRING, _IN_SERVERS = 1, 3, 0


class _Option(Payload):
    name: str
    type: int = 0
    value: str = ""
    focused: bool = False
    options: "Many[_Option]" = ()


@dataclass(frozen=True, slots=True)
class Typed:
    command: str
    text: str
    focused: tuple[str, str] | None  # the parameter being filled in, and what it holds so far


def definitions(settings: ChatSettings) -> list[dict[str, Any]]:
    top_level = [
        _described(settings.slash_name(c.name), c.summary, c.parameters)
        for c in listed_commands()
        if c.is_top_level
    ]
    grouped = sorted((c for c in listed_commands() if not c.is_top_level), key=lambda c: c.is_for_admins)
    subcommands = [_described(command.name, command.summary, command.parameters) for command in grouped]
    group = _described(settings.lore_command, LORE_SUMMARY, ())
    group["options"] = [subcommand | {"type": _SUBCOMMAND} for subcommand in subcommands]
    return [command | {"type": 1, "contexts": [_IN_SERVERS]} for command in (*top_level, group)]


def typed_command(data: object, settings: ChatSettings) -> Typed:
    used = _Option.model_validate(data)
    name = top_level_names(settings).get(used.name, used.name)
    if used.options and used.options[0].type == _SUBCOMMAND:
        used = used.options[0]
        name = used.name
    values = {option.name: option.value for option in used.options}
    focused = next(((option.name, option.value) for option in used.options if option.focused), None)
    command = next((command for command in listed_commands() if command.name == name), None)
    # Discord sends options in the order in which they were filled in.
    text = (
        " ".join(values.get(p.name, "") for p in command.parameters) if command else " ".join(values.values())
    )
    return Typed(name, text, focused)


def _described(name: str, summary: str, parameters: tuple[Parameter, ...]) -> dict[str, Any]:
    options = [
        {
            "type": _STRING,
            "name": parameter.name,
            "description": shorten(parameter.description, MAX_DESCRIPTION_CHARS),
            "required": not parameter.is_optional,
            "max_length": MAX_TYPED_CHARS,
            "autocomplete": has_suggestions(parameter.name),
        }
        for parameter in parameters
    ]
    return {"name": name, "description": shorten(summary, MAX_DESCRIPTION_CHARS), "options": options}
