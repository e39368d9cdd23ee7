"""What the scripted model says when it finds facts."""

import re
from dataclasses import dataclass, field

from sqlalchemy import update

from memory.access.tables import channels


def is_extract(request):
    return '"facts":[' in request.instructions


def number_of(request, words):
    """The number of the first line that holds these words, or None."""
    rows = re.findall(r"^(\d+) (.*(?:\n    .*)*)", request.content, re.MULTILINE)
    return next((int(number) for number, text in rows if words in text), None)


@dataclass
class Reader:
    """A model that knows what to find: it gives each fact and link whenever it is shown their words."""

    entries: list = field(default_factory=list)
    links: list = field(default_factory=list)

    def finds(self, statement, *quotes, kind="decision", **details):
        self.entries.append((quotes or (statement,), {"statement": statement, "kind": kind, **details}))

    def links_up(self, new, relation, other):
        self.links.append((new, relation, other))

    def __call__(self, request):
        if is_extract(request):
            return {"reasoning": "private musings", "facts": list(self._facts(request))}
        links = [
            {"new": number_of(request, new), "relation": relation, "other": number_of(request, other)}
            for new, relation, other in self.links
        ]
        return {"reasoning": "private musings", "links": [link for link in links if all(link.values())]}

    def _facts(self, request):
        for quotes, entry in self.entries:
            evidence = [{"line": number_of(request, quote), "quote": quote} for quote in quotes]
            if all(citation["line"] for citation in evidence):
                yield entry | {"evidence": evidence}


def keep_local(team, channel):
    with team.memory.store.write() as connection:
        connection.execute(update(channels).filter_by(name=channel).values(is_local_only=True))
