"""Files that were uploaded in a channel and may be transcripts."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, insert, select, update

from memory.access.directory import Directory
from memory.access.tables import channels
from memory.capture.tables import uploads
from memory.db.columns import now
from memory.diary.erasure import erase_unclaimed_meetings, erase_uploads
from memory.diary.events import FILES_WORKSPACE, Origin
from memory.diary.masking import storable
from memory.diary.tables import messages

MAX_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class AttachedFile:
    id: str
    name: str
    url: str


@dataclass(frozen=True, slots=True)
class Attached:
    """The files that a message has now. Any others that it had were removed."""

    channel: str
    source_id: str
    files: tuple[AttachedFile, ...]


@dataclass(frozen=True, slots=True)
class Upload:
    id: int
    name: str
    url: str
    attempts: int
    channel_id: int
    thread: str  # the thread that its message is in, or would start
    said_at: datetime


def note_attachments(connection: Connection, workspace_id: int, attachments: Iterable[Attached]) -> None:
    """Call this after recording their messages: a message that was kept out keeps its files out."""
    for attached in attachments:
        message_id = connection.scalar(
            select(messages.c.id)
            .join(channels)
            .where(channels.c.workspace_id == workspace_id, channels.c.external_id == attached.channel)
            .where(messages.c.source_id == attached.source_id, ~messages.c.is_erased)
        )
        if message_id is None:
            continue
        known = set(connection.scalars(select(uploads.c.file_id).filter_by(message_id=message_id)))
        files = {file.id: file for file in attached.files}
        if removed := known - files.keys():
            erase_uploads(connection, (uploads.c.message_id == message_id) & uploads.c.file_id.in_(removed))
        for file in (files[file_id] for file_id in files.keys() - known):
            described = {"file_id": file.id, "name": storable(file.name), "url": storable(file.url)}
            connection.execute(insert(uploads), described | {"message_id": message_id, "ready_at": now()})


def erase_file(connection: Connection, file_id: str) -> None:
    erase_uploads(connection, uploads.c.file_id == file_id)


def next_upload(connection: Connection, workspace_id: int) -> Upload | None:
    row = connection.execute(
        select(uploads, messages.c.channel_id, messages.c.thread, messages.c.source_id, messages.c.said_at)
        .join_from(uploads, messages)
        .join(channels, channels.c.id == messages.c.channel_id)
        .where(channels.c.workspace_id == workspace_id, ~channels.c.is_hidden, uploads.c.ready_at <= now())
        .order_by(uploads.c.ready_at)
        .limit(1)
    ).first()
    if row is None:
        return None
    thread = row.thread or row.source_id
    return Upload(row.id, row.name, row.url, row.attempts, row.channel_id, thread, row.said_at)


def claim_meeting(connection: Connection, upload: Upload, meeting: str) -> bool:
    """Ties the meeting's channel to its upload before a word is stored. False if the upload is gone."""
    if not connection.scalar(select(uploads.c.id).filter_by(id=upload.id)):
        return False
    # The tombstones of a copy that was deleted earlier must not keep a new upload out.
    erased = update(channels).where(channels.c.external_id == meeting, channels.c.purged_at.is_not(None))
    connection.execute(erased.values(external_id=f"{meeting}/before-{upload.id}"))
    meeting_channel_id = Directory(connection, FILES_WORKSPACE, Origin.EXPORT).channel(meeting).id
    connection.execute(update(uploads).filter_by(id=upload.id).values(meeting_channel_id=meeting_channel_id))
    return True


def erase_if_unclaimed(connection: Connection, meeting: str) -> None:
    """For an upload that was deleted while it was being imported."""
    erase_unclaimed_meetings(
        connection, connection.scalars(select(channels.c.id).filter_by(external_id=meeting)).all()
    )


def settle(connection: Connection, upload: Upload, error: str | None = None) -> None:
    connection.execute(update(uploads).filter_by(id=upload.id).values(ready_at=None, url="", error=error))


def retry_later(connection: Connection, upload: Upload) -> bool:
    """False once it has had all its attempts."""
    later = {"ready_at": now() + timedelta(seconds=4**upload.attempts), "attempts": upload.attempts + 1}
    connection.execute(update(uploads).filter_by(id=upload.id).values(later))
    return upload.attempts + 1 < MAX_ATTEMPTS
