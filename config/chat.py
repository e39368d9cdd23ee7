"""What the Slack and Discord bots share."""

from typing import Annotated

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup

CommandName = Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,31}$")]


class ChatSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_CHAT_")

    recall_command: CommandName = "recall"
    """The slash command that asks a question, without its slash."""
    recap_command: CommandName = "recap"
    """The slash command that gives a recap."""
    lore_command: CommandName = "lore"
    """The slash command that holds all the others."""
    commands_per_minute: int = Field(default=60, ge=1)
    """How many commands, buttons and mentions one person may use in a minute."""
    rescan_days: int = Field(default=90, ge=1, le=36500)
    """How far before a gap each catch-up looks for late replies, edits and deletions."""

    def slash_name(self, command: str) -> str:
        return {"recall": self.recall_command, "recap": self.recap_command}.get(command, command)
