"""What people tell teamlore directly. A note enters the diary, so that its fact has evidence too."""

import uuid
from collections.abc import Sequence

from sqlalchemy import Connection, select

from memory.access.directory import Directory
from memory.access.tables import channels, people, workspaces
from memory.access.viewer import Viewer
from memory.db.columns import now
from memory.diary.events import FILES_WORKSPACE, Origin, PersonInfo, Posted, WorkspaceInfo
from memory.diary.masking import masked_line
from memory.diary.posting import add_messages
from memory.diary.windows import Urgency
from memory.errors import BadInputError, NotRecordedError
from memory.facts.vocabulary import MAX_STATEMENT_CHARS, Quote

NOTE_PREFIX = "note-"
OPERATOR = PersonInfo("teamlore:operator", "operator", "The operator", is_active=False)
NOTES_CHANNEL = "notes"


def notes_channel(connection: Connection) -> int:
    """The operator's own, for notes that name no channel."""
    return int(Directory(connection, FILES_WORKSPACE, Origin.EXPORT).channel(NOTES_CHANNEL).id)


def checked_note(text: str) -> str:
    if len(text) > MAX_STATEMENT_CHARS:
        raise BadInputError(f"A statement has at most {MAX_STATEMENT_CHARS:,} characters.")
    if not (note := masked_line(text)):
        raise BadInputError("Say what to remember.")
    return note


def write_note(connection: Connection, viewer: Viewer, channel_id: int, text: str) -> Quote:
    if channel_id not in viewer.channel_ids:
        raise NotRecordedError
    note = checked_note(text)
    return Quote(write_notes(connection, viewer.person_id, channel_id, [note])[0], note)


def write_notes(
    connection: Connection,
    person_id: int | None,
    channel_id: int,
    texts: Sequence[str],
    thread: str | None = None,
) -> list[int]:
    """Those in a thread are read for facts like any conversation. No person means the operator."""
    if person_id is None:
        home = select(workspaces).join(channels).where(channels.c.id == channel_id)
        author = OPERATOR.external_id
    else:
        home = select(workspaces).join(people).where(people.c.id == person_id)
        author = connection.scalars(select(people.c.external_id).filter_by(id=person_id)).one()
    workspace = connection.execute(home).one()
    directory = Directory(connection, WorkspaceInfo(workspace.platform, workspace.external_id), Origin.EXPORT)
    if person_id is None:
        directory.describe_person(OPERATOR)
    notes = [Posted("", NOTE_PREFIX + uuid.uuid4().hex[:12], author, now(), text, thread) for text in texts]
    return add_messages(connection, directory, channel_id, notes, Urgency() if thread else None)
