"""The kinds of entity, and the fields on each kind's card."""

from typing import Literal

from pydantic_settings import SettingsConfigDict

from config.group import SettingsGroup

OTHER = "other"  # the kind of a name that nobody has classified
OPEN_THREAD = "open thread"  # while this field is filled, the drafting desk keeps its card in mind

# A preset's first kind is that of people.
PRESETS: dict[str, dict[str, tuple[str, ...]]] = {
    "team": {
        "person": ("role", "team"),
        "team": ("lead", "remit"),
        "project": ("owner", "status", "deadline"),
        "service": ("owner", "repository", "runbook"),
        "meeting": ("purpose",),
    },
    "story": {
        "character": ("appearance", "wants", "state"),
        "setting": ("description", "rules"),
        "event": ("when", "consequence"),
        "foreshadowing": ("planted", "payoff", OPEN_THREAD),
    },
}


class EntitiesSettings(SettingsGroup):
    model_config = SettingsConfigDict(env_prefix="TEAMLORE_ENTITIES_")

    preset: Literal["team", "story"] = "team"
    """Which kinds of entity there are."""
    kinds: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """More kinds, or other card fields, as JSON: `{"vendor": ["contact", "renewal"]}`."""

    @property
    def card_fields(self) -> dict[str, tuple[str, ...]]:
        return PRESETS[self.preset] | {OTHER: ("notes",)} | self.kinds

    @property
    def person_kind(self) -> str:
        return next(iter(PRESETS[self.preset]))
