"""How questions are answered."""

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup


class RecallSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_RECALL_")

    context_tokens: int = Field(default=1500, ge=200)
    """With an LLM, about how many tokens of facts and messages it is shown for one question."""
