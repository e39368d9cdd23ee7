"""Erasure's effect on drafts."""

from collections.abc import Set

from sqlalchemy import Connection, delete, select, update

from memory.db.columns import among
from memory.drafts.passages import without
from memory.drafts.tables import draft_citations, draft_sections, drafts

ERASED = "(erased)"


def erase_citing_sentences(connection: Connection, fact_ids: Set[int]) -> None:
    """The new version keeps a page that is still open from saving them again unasked."""
    cites = among(draft_citations.c.fact_id, fact_ids)
    citing = draft_sections.c.id.in_(select(draft_citations.c.section_id).where(cites))
    for section in connection.execute(select(draft_sections).where(citing)).all():
        text = without(section.text, lambda passage: not fact_ids.isdisjoint(passage.cites), ERASED)
        changed = {"text": text, "version": section.version + 1}
        connection.execute(update(draft_sections).filter_by(id=section.id).values(changed))
    connection.execute(delete(draft_citations).where(cites))


def erase_drafts(connection: Connection, **whose: int) -> None:
    """By `author_id`, or by the audience's `channel_id`."""
    connection.execute(delete(drafts).filter_by(**whose))
