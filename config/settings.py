"""The settings of the memory itself."""

from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, field_validator
from pydantic_settings import NoDecode, SettingsConfigDict

from config.briefs import BriefsSettings
from config.chat import ChatSettings
from config.entities import EntitiesSettings
from config.group import SettingsGroup
from config.llm import LlmSettings
from config.panel import PanelSettings
from config.recall import RecallSettings


class EmbedSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_EMBED_")

    model: str = "Xenova/all-MiniLM-L6-v2"
    """An ONNX model on Hugging Face, a folder that holds one, or `litellm:` and a model's name."""
    file: str = "onnx/model_quantized.onnx"
    """The ONNX file within that model."""
    api_base: str | None = None
    """The address of a litellm embedder, if not the provider's own."""


class Settings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_")

    home: Path = Field(default_factory=lambda: user_data_path("teamlore"))
    """The data folder. By default, the user's own."""
    database_url: SecretStr | None = None
    """A PostgreSQL URL. Without one, the store is a SQLite file in the data folder."""
    redis_url: SecretStr | None = None
    """A Redis URL. With one, `teamlore worker` and `teamlore beat` do the background work."""
    chroma_url: HttpUrl | None = None
    """The address of a Chroma server, which then helps with the widest searches."""
    chroma_min_rows: int = Field(default=1_000_000, ge=0)
    """A search asks Chroma only if it spans this many messages. Narrower ones are scored exactly."""
    admins: Annotated[frozenset[str], NoDecode] = frozenset()
    """Slack or Discord user ids, separated by commas, that are admins besides the platform's own."""
    timezone: ZoneInfo = ZoneInfo("UTC")
    """For the terminal, and for people whose own time zone is unknown."""
    quiet_seconds: float = Field(default=120, ge=0)
    """How long a live conversation must be quiet before it is read for facts."""

    briefs: BriefsSettings = Field(default_factory=BriefsSettings)
    chat: ChatSettings = Field(default_factory=ChatSettings)
    embed: EmbedSettings = Field(default_factory=EmbedSettings)
    entities: EntitiesSettings = Field(default_factory=EntitiesSettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    panel: PanelSettings = Field(default_factory=PanelSettings)
    recall: RecallSettings = Field(default_factory=RecallSettings)

    def embedded_in(self, home: Path) -> "Settings":
        """For a scratch store, which must never reach the real one's servers."""
        servers = {name: None for name in type(self).model_fields if name.endswith("_url")}
        return self.model_copy(update=servers | {"home": home})

    @field_validator("admins", mode="before")
    @classmethod
    def _split_commas(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value
