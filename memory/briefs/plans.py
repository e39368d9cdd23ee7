"""A plan, read for what it does and when."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from memory.briefs.phrases import subjects_of
from memory.dates import find_due
from memory.errors import BadInputError
from memory.index.terms import stems_of

MAX_PLAN_CHARS = 2000
RELEASE = "releas"  # the stem

# A rule and a plan seldom use the same word for putting something out.
_RELEASE_WORDS = "release deploy deployment ship launch rollout"
_RELEASING = re.compile(
    r"\b(?:deploy(?:s|ed|ing|ments?)?|ship(?:s|ped|ping)?|launch(?:e[sd]|ing)?|roll(?:s|ed|ing)?[ -]?outs?"
    r"|(?:go(?:es|ing)?|went)[ -]live)\b|发布|上线|发版|部署",
    re.IGNORECASE,
)
_GRAMMAR = re.compile(r"\b(?:requir\w+|written|needed|mandatory|pass(?:e[sd])?|allowed)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Plan:
    text: str
    said_at: datetime
    day: date | None
    subjects: frozenset[str]

    @classmethod
    def of(cls, text: str, said_at: datetime) -> "Plan":
        if len(text) > MAX_PLAN_CHARS:
            raise BadInputError(f"A plan has at most {MAX_PLAN_CHARS:,} characters.")
        if not (text := " ".join(text.split()).strip('"“”')):
            raise BadInputError('Give a plan, such as "we release next Tuesday".')
        return cls(text, said_at, find_due(text, said_at), doings_of(text))

    @property
    def search_stems(self) -> set[str]:
        synonyms = stems_of(f"{_RELEASE_WORDS} 发布 上线 发版 部署") if RELEASE in self.subjects else ()
        return {*stems_of(self.text), *synonyms}

    def share_of(self, text: str) -> float:
        """How much of what the text speaks of is in the plan."""
        subjects = doings_of(text)
        return len(subjects & self.subjects) / len(subjects) if subjects else 0


def doings_of(text: str) -> frozenset[str]:
    return frozenset(subjects_of(_GRAMMAR.sub(",", _RELEASING.sub(" release ", text))))
