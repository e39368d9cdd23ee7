"""The web panel."""

from pydantic import Field, HttpUrl, field_validator
from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


class PanelSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_PANEL_")

    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = Field(default=8470, ge=1, le=65535)
    """The port to listen on."""
    url: HttpUrl | None = None
    """Where teammates reach the panel, such as `https://lore.example.com`. Other names are refused."""
    link_minutes: float = Field(default=10, gt=0, le=1440)
    """How long an unused sign-in link lasts."""
    session_hours: float = Field(default=12, gt=0, le=2160)
    """How long a sign-in lasts."""
    context_tokens: int = Field(default=2000, ge=200)
    """The most memory and earlier text that one request of the drafting desk gives the model."""

    @property
    def origin(self) -> str:
        """The one that links point to."""
        return str(self.url).rstrip("/") if self.url else f"http://127.0.0.1:{self.port}"

    @property
    def origins(self) -> dict[str, str]:
        """Every origin that the panel answers at, by its Host header."""
        origins = [
            *(f"http://{name}:{self.port}".removesuffix(":80") for name in LOOPBACK_NAMES),
            self.origin,
        ]
        return {origin.partition("://")[2]: origin for origin in origins}

    @field_validator("url")
    @classmethod
    def _only_an_origin(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.path != "/" or url.query or url.fragment or url.username):
            raise ValueError("give only a scheme, a host and a port, as in https://lore.example.com")
        return url
