"""What `teamlore doctor` found."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    detail: str
    fix: str | None = None  # only a fault has one
