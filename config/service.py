"""The settings of the long-running commands: `serve`, `worker` and `beat`."""

from typing import Literal

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup


class HealthSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_HEALTH_")

    port: int | None = Field(default=None, ge=1, le=65535)
    """Where `/healthz` and `/metrics` are served. Without a port, they are not."""
    host: str = "127.0.0.1"
    """The address that they listen on. They ask for no password, and show counts only."""


class LogSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_LOG_")

    level: Literal["debug", "info", "warning", "error"] = "info"
    """How much teamlore logs. Its libraries log warnings and errors only."""
