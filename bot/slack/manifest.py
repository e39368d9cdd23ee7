"""The Slack app's manifest, made from the table of commands and the least scopes."""

from bot.commands.chat import CHAT_COMMANDS, LORE_SUMMARY
from bot.commands.invocation import parameters_hint
from config.chat import ChatSettings
from config.slack import EVENTS, SCOPES


def manifest(settings: ChatSettings, request_url: str | None = None) -> dict[str, object]:
    """For Socket Mode, unless a URL is given."""
    commands = [
        (settings.slash_name(command.name), command.summary, parameters_hint(command))
        for command in CHAT_COMMANDS
        if command.is_top_level
    ]
    commands.append((settings.lore_command, LORE_SUMMARY, "help"))
    receiver = {"request_url": request_url} if request_url else {}
    return {
        "display_information": {"name": "teamlore", "description": "Remembers what your team decided."},
        "features": {
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": True},
            "bot_user": {"display_name": "teamlore", "always_online": True},
            "slash_commands": [
                {"command": f"/{name}", "description": summary, "usage_hint": hint, "should_escape": False}
                | ({"url": request_url} if request_url else {})
                for name, summary, hint in commands
            ],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS), **receiver},
            "interactivity": {"is_enabled": True, **receiver},
            "socket_mode_enabled": request_url is None,
        },
    }
