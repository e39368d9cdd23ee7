"""Sign-in links and the sessions that they open. Only a secret's hash is stored."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import Column, ColumnElement, Connection, Table, Text, delete, insert, select

from config.settings import Settings
from memory.access.tables import people
from memory.access.viewer import Viewer, operator_viewer, person_viewer
from memory.db.columns import Instant, flag, metadata, now, reference
from memory.errors import NotAllowedError

passes = Table(
    "passes",
    metadata,
    Column("digest", Text, primary_key=True),
    flag("is_session"),  # otherwise a link
    reference("person_id", "people", nullable=True),  # none for the operator
    Column("expires_at", Instant, nullable=False),
)


def issue_link(connection: Connection, viewer: Viewer, lasts: timedelta) -> str:
    if viewer.person_id is None and not viewer.is_operator:
        raise NotAllowedError("A sign-in link is for one person, and cannot be posted in a channel.")
    connection.execute(delete(passes).where(passes.c.expires_at <= now()))
    return _issue(connection, viewer.person_id, lasts, is_session=False)


def is_unused_link(connection: Connection, link: str) -> bool:
    return connection.execute(select(passes).where(_valid(link, is_session=False))).first() is not None


def redeem_link(connection: Connection, link: str, lasts: timedelta) -> str | None:
    """Uses the link up, and returns a session's secret."""
    used = connection.execute(delete(passes).where(_valid(link, is_session=False)).returning(passes)).first()
    return _issue(connection, used.person_id, lasts, is_session=True) if used else None


def session_viewer(connection: Connection, settings: Settings, session: str) -> Viewer | None:
    """What the session's person may read at this moment. Someone who has left has no session."""
    holder = select(passes.c.person_id, people.c.is_active).outerjoin(people)
    found = connection.execute(holder.where(_valid(session, is_session=True))).first()
    if found is None:
        return None
    if found.person_id is None:
        return operator_viewer(connection, settings)
    return person_viewer(connection, settings, found.person_id) if found.is_active else None


def end_session(connection: Connection, session: str) -> None:
    connection.execute(delete(passes).where(_valid(session, is_session=True)))


def _issue(connection: Connection, person_id: int | None, lasts: timedelta, *, is_session: bool) -> str:
    secret = secrets.token_urlsafe(32)
    row = {"digest": _digest(secret), "is_session": is_session, "person_id": person_id}
    connection.execute(insert(passes), row | {"expires_at": now() + lasts})
    return secret


def _valid(secret: str, *, is_session: bool) -> ColumnElement[bool]:
    is_live = (passes.c.is_session == is_session) & (passes.c.expires_at > now())
    return (passes.c.digest == _digest(secret)) & is_live


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
