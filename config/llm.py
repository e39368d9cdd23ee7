"""The optional LLM."""

from pydantic import Field, SecretStr
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup


class LlmSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_LLM_")

    model: str | None = None
    """A litellm model name, such as `openai/gpt-4.1-mini`. Without one, no text leaves the machine."""
    api_base: str | None = None
    """The model's address, if not the provider's own."""
    api_key: SecretStr | None = None
    """The provider's key. Its usual environment variable, such as `OPENAI_API_KEY`, works too."""
    timeout_seconds: float = Field(default=60, gt=0, allow_inf_nan=False)
    """How long to wait for a reply."""
    retries: int = Field(default=3, ge=0)
    """How often to try again after a rate limit, a server error or a lost connection."""
    parallel_requests: int = Field(default=4, ge=1, le=64)
    """How many requests one worker has in flight while it finds facts."""
    messages_per_request: int = Field(default=60, ge=1)
    """How many of one channel's messages share a request. More is cheaper; fewer suits a slow model."""
    json_mode: bool = True
    """Whether to ask the provider for JSON. Turn it off for a server that refuses `response_format`."""
    daily_dollars: float = Field(default=10, ge=0)
    """The most to spend in a day (UTC), on a model whose price litellm knows."""
    daily_tokens: int | None = Field(default=None, ge=0)
    """The most tokens to use in a day (UTC), whatever their price."""
