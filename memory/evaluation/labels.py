"""The labels of a labelled set, as `gold.json` holds them. Messages are named by their source ids."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from memory.errors import BadInputError
from memory.facts.vocabulary import Kind

LABELS_FILE = "gold.json"

Terms = list[list[str]]  # a text must hold one term of each group


class GoldFact(BaseModel):
    id: str
    statement: str
    evidence: frozenset[str] = Field(min_length=1)
    kind: Kind = Kind.FACT
    terms: Terms = []
    replaced_by: str | None = None


class Trap(BaseModel):
    """Messages that look like a fact and are none."""

    messages: frozenset[str]
    why: str = "not settled"


class GoldQuestion(BaseModel):
    """One with no facts has no answer for its asker."""

    question: str
    asker: str | None = None
    type: str = ""
    facts: list[str] = []
    terms: Terms = []

    @property
    def has_answer(self) -> bool:
        return bool(self.facts) and self.type != "forbidden"


class Labels(BaseModel):
    facts: list[GoldFact]
    traps: list[Trap] = []
    questions: list[GoldQuestion] = []

    def successors(self, fact: GoldFact) -> list[GoldFact]:
        """What replaced it, what replaced that, and so on."""
        by_id = {one.id: one for one in self.facts}
        chain = [fact]
        while (following := by_id.get(chain[-1].replaced_by or "")) and following not in chain:
            chain.append(following)
        return chain[1:]

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        ids = {fact.id for fact in self.facts}
        if len(ids) < len(self.facts):
            raise ValueError("two facts share an id")
        if unknown := {fact.replaced_by for fact in self.facts if fact.replaced_by} - ids:
            raise ValueError(f"replaced_by names {min(unknown)!r}, which is no fact")
        return self


def read_labels(folder: Path) -> Labels:
    path = folder / LABELS_FILE
    try:
        return Labels.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise BadInputError(f"{path}: {place}{': ' * bool(place)}{fault['msg']}.") from None


def find_sets(path: Path) -> list[Path]:
    """The folder itself, or those within it."""
    found = (
        [path] if (path / LABELS_FILE).is_file() else sorted(p.parent for p in path.glob(f"*/{LABELS_FILE}"))
    )
    if not found:
        raise BadInputError(f"{path} holds no {LABELS_FILE}, nor does any folder in it.")
    return found
