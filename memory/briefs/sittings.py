"""Starts and ends a meeting held in chat. Messages said meanwhile are its own, however late they arrive."""

from datetime import timedelta

from sqlalchemy import Connection, insert, select, update

from memory.access.viewer import Viewer
from memory.db.columns import AnyRow, now
from memory.diary.masking import mask_secrets
from memory.diary.tables import WindowState, meetings, messages, windows
from memory.errors import BadInputError

LONGEST_SITTING = timedelta(hours=4)  # for when nobody ends it
MAX_TITLE_CHARS = 100


def start_meeting(connection: Connection, viewer: Viewer, channel_id: int, title: str) -> str:
    """Returns its title, which gains the date if the channel has used it before."""
    if len(title) > MAX_TITLE_CHARS:
        raise BadInputError(f"A title has at most {MAX_TITLE_CHARS} characters.")
    if running := _running(connection, channel_id):
        raise BadInputError(f"{running.title} is still going on here. End it first.")
    start = now()
    local, title = start.astimezone(viewer.timezone), " ".join(mask_secrets(title).split())
    dated = [f"{title or 'Meeting of'} {local:{form}}" for form in ("%F", "%F %R", "%F %T.%f")]
    taken = set(connection.scalars(select(meetings.c.title).filter_by(channel_id=channel_id)))
    title = next(choice for choice in [title, *dated] if choice and choice not in taken)
    held = {"held_from": start, "held_until": start + LONGEST_SITTING, "named_by": viewer.person_id}
    connection.execute(insert(meetings).values(channel_id=channel_id, title=title, **held))
    return title


def end_meeting(connection: Connection, channel_id: int) -> int:
    """Its last words are then read for facts at once, without waiting for quiet."""
    running = _running(connection, channel_id)
    if running is None:
        raise BadInputError("No meeting is going on here.")
    connection.execute(update(meetings).filter_by(id=running.id).values(held_until=now()))
    own = windows.c.id.in_(select(messages.c.window_id).filter_by(meeting_id=running.id))
    waiting = (windows.c.state == WindowState.PENDING) & windows.c.lease.is_(None)
    connection.execute(update(windows).where(own, waiting).values(ready_at=now()))
    return int(running.id)


def _running(connection: Connection, channel_id: int) -> AnyRow | None:
    here = select(meetings).filter_by(channel_id=channel_id)
    return connection.execute(here.where(meetings.c.held_until > now())).first()
