"""A draft as Markdown, with a footnote for each fact that it cites."""

import re
from collections.abc import Collection

from sqlalchemy import Connection

from bot.commands.wording import details_of, statement_of
from bot.exporters.markdown import escaped, inline
from memory.drafts.passages import CITATION, cited_in
from memory.drafts.reads import Desk
from memory.facts.reads import get_facts
from memory.facts.vocabulary import fact_label

_LIST_MARK = re.compile(r"(?:[-*]|\d{1,3}\.) ")


def draft_markdown(connection: Connection, desk: Desk) -> str:
    """The footnotes hold only what the audience may read."""
    cited = get_facts(connection, desk.audience, cited_in("\n".join(one.text for one in desk.sections)))
    blocks = [f"# {escaped(desk.draft.title)}"]
    for section in desk.sections:
        blocks += [f"## {escaped(section.heading)}"] if section.heading else []
        blocks.append("\n".join(_line(line.strip(), cited) for line in section.text.strip().split("\n")))
    for fact in cited.values():
        details = "".join(map(inline, details_of(fact, desk.audience)))
        blocks.append(f"[^{fact.label}]: “{escaped(statement_of(fact))}” ({details})")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _line(line: str, known: Collection[int]) -> str:
    """Text stays text, since some of it is a model's or the chat's. Only lists and citations are markup."""
    mark = match[0] if (match := _LIST_MARK.match(line)) else ""
    parts = re.split(f"({CITATION.pattern})", line.removeprefix(mark))
    written = "".join(
        _footnotes(part, known) if place % 2 else escaped(part) for place, part in enumerate(parts)
    )
    # After a footnote's mark, ":" would define it and "(" would make it a link.
    return mark + re.sub(r"^(?=[-+=])|(?<=\])(?=[:(])", r"\\", written)


def _footnotes(citation: str, known: Collection[int]) -> str:
    labels = {fact_id: fact_label(fact_id) for fact_id in cited_in(citation)}
    return "".join(
        f"[^{label}]" if fact_id in known else rf"\[{label}\]" for fact_id, label in labels.items()
    )
