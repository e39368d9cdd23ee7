"""What `teamlore doctor` found."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Diagnosis:
    subject: str
    detail: str
    fix: str | None = None  # only a fault has one
