"""Writes the reference pages from the code: `make docs`."""

import importlib
import pkgutil
from pathlib import Path

import click
from pydantic_core import PydanticUndefined

import config
from bot.commands.chat import CHAT_COMMANDS
from bot.terminal.main import COMMANDS, teamlore
from config.group import SettingsGroup

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = "<!-- Written from the code by `make docs`. -->"


def commands_page():
    lines = [
        GENERATED,
        "# Commands",
        "",
        "## In Slack and Discord",
        "",
        "| Command | Does | For |",
        "|---|---|---|",
    ]
    for command in (command for command in CHAT_COMMANDS if command.is_listed):
        words = [f"[{p.name.upper()}]" if p.is_optional else p.name.upper() for p in command.parameters]
        usage = " ".join([f"/{command.name}" if command.is_top_level else f"/lore {command.name}", *words])
        lines.append(
            f"| `{usage}` | {command.summary} | {'admins' if command.is_for_admins else 'everyone'} |"
        )
    lines += [
        "",
        "## In the terminal",
        "",
        "The terminal is the operator, and reads everything unless `--as` names someone.",
        "Results go to stdout and progress to stderr. A refusal is one plain message and a non-zero exit.",
    ]
    root = click.Context(teamlore, info_name="teamlore", terminal_width=100, max_content_width=100)
    for name in COMMANDS:
        command = teamlore.get_command(root, name)
        text = command.get_help(click.Context(command, parent=root, info_name=name, help_option_names=[]))
        lines += ["", f"### {name}", "", "```text", text, "```"]
    return "\n".join(lines) + "\n"


def prefix_of(group):
    return group.model_config["env_prefix"]


def settings_page():
    for module in pkgutil.iter_modules(config.__path__):
        importlib.import_module(f"config.{module.name}")
    lines = [
        GENERATED,
        "# Settings",
        "",
        "Settings come from the environment, or from `.env` in the working folder.",
        "",
    ]
    lines += ["| Variable | Default | Meaning |", "|---|---|---|"]
    for group in sorted(SettingsGroup.__subclasses__(), key=prefix_of):
        for name, field in group.model_fields.items():
            if field.description:
                is_plain = field.default is not PydanticUndefined and (field.default or field.default == 0)
                default = f"`{field.default}`" if is_plain else ""
                meaning = " ".join(field.description.split()).replace("|", "\\|")
                lines.append(f"| `{prefix_of(group)}{name.upper()}` | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


PAGES = {"commands.md": commands_page, "settings.md": settings_page}

if __name__ == "__main__":
    for file, write in PAGES.items():
        (DOCS / file).write_text(write())
