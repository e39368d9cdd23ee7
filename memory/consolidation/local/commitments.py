"""Who owns a commitment, and by when."""

import re
from collections.abc import Sequence
from datetime import date

from memory.consolidation.interface import Teammate
from memory.consolidation.local.findings import Finding
from memory.consolidation.local.passages import Flag
from memory.dates import find_due

_VOLUNTEERS = re.compile(r"\bi(?:['’]ll| will| can|['’]m (?:on|going|gonna))\b|我(?:来|去|负责|会)", re.I)
_ASKS_OTHERS = re.compile(
    r"\b(?:please|(?:can|could|would|will) you|if,? [\w ]+ could|(?:take|have) a look at)\b", re.I
)
_SPEAKS_FOR_TEAM = re.compile(r"\bwe(?:['’]ll| will|['’]re (?:going|gonna))\b", re.I)
_IS_ASSIGNED = (
    r"(?:['’]ll| will| is going| is gonna| to |,? (?:can|could|will|would) you| ?(?:会|来|负责|你))"
)


def owner_of(finding: Finding, teammates: Sequence[Teammate], *, is_speech: bool) -> Teammate | None:
    stating = finding.stating.line
    others = [teammate for teammate in teammates if teammate != stating.message.author]
    if _VOLUNTEERS.search(stating.text):
        return stating.message.author
    if assigned := _first_named(stating.text, others, followed_by=_IS_ASSIGNED):
        return assigned
    if is_speech:  # where the network cannot tell a promise from a request
        is_promise = _SPEAKS_FOR_TEAM.search(stating.text) and not _ASKS_OTHERS.search(stating.text)
        return stating.message.author if is_promise else _first_named(stating.text, others, followed_by=",")
    likeliest = max(finding.linked, key=lambda reading: reading.flags[Flag.SAID_BY_OWNER])
    is_asking = likeliest.line.message.author == stating.message.author and _ASKS_OTHERS.search(stating.text)
    if likeliest.flags[Flag.SAID_BY_OWNER] >= 0.5 and not is_asking:
        return likeliest.line.message.author
    return _first_named(" ".join(reading.line.text for reading in finding.linked), others)


def due_date(finding: Finding) -> date | None:
    dates = (find_due(reading.line.text, reading.line.message.said_at) for reading in finding.linked)
    return next(filter(None, dates), None)


def _first_named(text: str, teammates: Sequence[Teammate], followed_by: str = "") -> Teammate | None:
    places = {}
    for teammate in teammates:
        names = {teammate.handle, teammate.name, teammate.name.partition(" ")[0]}
        pattern = "|".join(re.escape(name) for name in sorted(names) if len(name) > 1)
        if pattern and (found := re.search(f"(?<![a-z])(?:{pattern})(?![a-z]){followed_by}", text, re.I)):
            places[teammate] = (found.start(), -len(found[0]))
    return min(places, key=places.__getitem__, default=None)
