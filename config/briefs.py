"""When digests, reminders and warnings go out."""

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup


class BriefsSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_BRIEFS_")

    hour: int = Field(default=9, ge=0, le=23)
    """The hour, in each person's own time zone, at which digests and reminders are sent."""
    minutes_between_warnings: float = Field(default=30, ge=0, le=525_600)
    """How long a channel that asked for warnings is left alone after one."""
