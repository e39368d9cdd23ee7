"""Changes drafts, within a write transaction. A desk is proof that the draft is the viewer's."""

import uuid

from sqlalchemy import Connection, delete, insert, select, update

from memory.access.viewer import Viewer
from memory.db.columns import among, now
from memory.db.store import note_erasure
from memory.diary.masking import mask_secrets, masked_line
from memory.diary.notes import NOTE_PREFIX
from memory.drafts.passages import cited_in
from memory.drafts.reads import Desk
from memory.drafts.tables import draft_citations, draft_sections, drafts
from memory.errors import BadInputError, NotFoundError, StaleChangeError
from memory.facts.tables import facts

MAX_TITLE_CHARS = 200
MAX_SECTION_CHARS = 20_000
MAX_SECTIONS = 200


def create_draft(connection: Connection, viewer: Viewer, title: str, channel_id: int | None) -> int:
    if channel_id is not None and channel_id not in viewer.channel_ids:
        raise NotFoundError("There is no such channel.")
    row = {"author_id": viewer.person_id, "channel_id": channel_id, "title": _title(title)}
    draft_id: int = connection.execute(
        insert(drafts).returning(drafts.c.id), row | {"updated_at": now()}
    ).scalar_one()
    _insert_section(connection, draft_id, 0)
    return draft_id


def rename_draft(connection: Connection, desk: Desk, title: str) -> None:
    connection.execute(update(drafts).filter_by(id=desk.draft.id).values(title=_title(title)))


def delete_draft(connection: Connection, desk: Desk) -> None:
    """What was accepted stays in the memory."""
    connection.execute(delete(drafts).filter_by(id=desk.draft.id))
    note_erasure(connection)


def add_section(connection: Connection, desk: Desk) -> int:
    if len(desk.sections) >= MAX_SECTIONS:
        raise BadInputError(f"A draft has at most {MAX_SECTIONS} sections.")
    return _insert_section(connection, desk.draft.id, desk.sections[-1].position + 1)


def move_section(connection: Connection, desk: Desk, *, is_up: bool) -> None:
    place = desk.sections.index(desk.section) + (-1 if is_up else 1)
    if 0 <= place < len(desk.sections):
        one, other = desk.section, desk.sections[place]
        for moved, position in ((one, other.position), (other, one.position)):
            connection.execute(update(draft_sections).filter_by(id=moved.id).values(position=position))


def delete_section(connection: Connection, desk: Desk) -> None:
    if len(desk.sections) == 1:
        raise BadInputError("A draft keeps at least one section.")
    connection.execute(delete(draft_sections).filter_by(id=desk.section.id))
    note_erasure(connection)


def save_section(connection: Connection, desk: Desk, heading: str, text: str, seen_version: int) -> int:
    """Returns the section's version."""
    section = desk.section
    if len(text) > MAX_SECTION_CHARS:
        raise BadInputError(f"A section has at most {MAX_SECTION_CHARS:,} characters. Start another.")
    require_version(desk, seen_version)
    heading, text = _one_line(heading), mask_secrets(text)
    if (heading, text) == (section.heading, section.text):
        return section.version
    saved = {"heading": heading, "text": text, "version": section.version + 1}
    connection.execute(update(draft_sections).filter_by(id=section.id).values(saved))
    connection.execute(update(drafts).filter_by(id=section.draft_id).values(updated_at=now()))
    connection.execute(delete(draft_citations).filter_by(section_id=section.id))
    cited = select(facts.c.id).where(
        among(facts.c.id, cited_in(text)), desk.audience.reads(facts.c.channel_id)
    )
    if rows := [{"section_id": section.id, "fact_id": fact_id} for fact_id in connection.scalars(cited)]:
        connection.execute(insert(draft_citations), rows)
    return section.version + 1


def require_version(desk: Desk, seen_version: int) -> None:
    if seen_version != desk.section.version:
        raise StaleChangeError("This section changed elsewhere, so your text was not saved.")


def _insert_section(connection: Connection, draft_id: int, position: int) -> int:
    row = {"draft_id": draft_id, "position": position, "thread": NOTE_PREFIX + uuid.uuid4().hex[:12]}
    return int(connection.execute(insert(draft_sections).returning(draft_sections.c.id), row).scalar_one())


def _title(text: str) -> str:
    if not (title := _one_line(text)):
        raise BadInputError("Give the draft a title.")
    return title


def _one_line(text: str) -> str:
    if len(text) > MAX_TITLE_CHARS:
        raise BadInputError(f"A title or heading has at most {MAX_TITLE_CHARS} characters.")
    return masked_line(text)
