"""What admins, and the platform itself, can do to the recording of a channel."""

from sqlalchemy import Connection, delete, insert, select, update

from memory.access.tables import channels
from memory.access.viewer import Viewer
from memory.capture.tables import pauses, scans
from memory.db.columns import now
from memory.diary.erasure import erase_messages, purge_channel
from memory.diary.tables import EventKind, messages
from memory.errors import NotAllowedError


def require_manager(viewer: Viewer, channel_id: int) -> None:
    if channel_id not in viewer.managed_ids:
        raise NotAllowedError("Only an admin of this channel can do that.")


def set_paused(connection: Connection, viewer: Viewer, channel_id: int, is_paused: bool) -> bool:
    """Returns whether that changed anything."""
    require_manager(viewer, channel_id)
    change = update(channels).filter_by(id=channel_id, is_paused=not is_paused).values(is_paused=is_paused)
    if not connection.execute(change).rowcount:
        return False
    if is_paused:
        connection.execute(insert(pauses), {"channel_id": channel_id, "began_at": now()})
    else:
        ongoing = update(pauses).filter_by(channel_id=channel_id, ended_at=None)
        connection.execute(ongoing.values(ended_at=now()))
    return True


def set_local_only(connection: Connection, viewer: Viewer, channel_id: int, is_local_only: bool) -> None:
    """It covers the transcripts that belong to the channel."""
    require_manager(viewer, channel_id)
    with_files = (channels.c.id == channel_id) | (channels.c.audience_id == channel_id)
    connection.execute(update(channels).where(with_files).values(is_local_only=is_local_only))


def purge(connection: Connection, viewer: Viewer, channel_id: int) -> int:
    require_manager(viewer, channel_id)
    connection.execute(delete(scans).filter_by(channel_id=channel_id))
    return purge_channel(connection, channel_id)


def hide(connection: Connection, channel_id: int) -> None:
    """The bot was removed."""
    connection.execute(update(channels).filter_by(id=channel_id).values(is_hidden=True))


def erase_deleted_channel(connection: Connection, channel_id: int) -> None:
    purge_channel(connection, channel_id)
    connection.execute(delete(scans).filter_by(channel_id=channel_id))
    nameless = {"name": channels.c.external_id, "is_hidden": True}
    connection.execute(update(channels).filter_by(id=channel_id).values(nameless))


def erase_deleted_thread(connection: Connection, channel_id: int, thread: str, *, with_first: bool) -> None:
    which = (messages.c.channel_id == channel_id) & (messages.c.thread == thread)
    if not with_first:
        which &= messages.c.source_id != thread
    erase_messages(connection, which, EventKind.DELETED)
    connection.execute(delete(scans).filter_by(channel_id=channel_id, thread=thread))


def change_external_id(connection: Connection, workspace_id: int, old: str, new: str) -> None:
    """If the new id is known already, its catch-up reads the history again and the old one is hidden."""
    if not connection.scalar(select(channels.c.id).filter_by(workspace_id=workspace_id, external_id=new)):
        renamed = update(channels).filter_by(workspace_id=workspace_id, external_id=old)
        connection.execute(renamed.values(external_id=new))
