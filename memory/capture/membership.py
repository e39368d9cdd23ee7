"""Brings stored access into line with what a platform says now."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields

from sqlalchemy import Connection, Table, delete, insert, select, update

from memory.access.tables import channel_managers, channels, memberships, people
from memory.capture.tables import coverage
from memory.db.columns import among, now
from memory.diary.events import PersonInfo, Visibility


@dataclass(frozen=True, slots=True)
class Rights:
    """What one person may read and manage at this moment. Channels go by the platform's ids."""

    person: PersonInfo
    joined: frozenset[str]
    manages: frozenset[str] | None = None  # None where the platform does not say
    barred: frozenset[str] = frozenset()  # closed to them, whatever they are to others


def stored_people(
    connection: Connection, workspace_id: int, only: Collection[str] | None = None
) -> dict[str, PersonInfo]:
    """Those whom the platform itself has described."""
    query = select(*(people.c[field.name] for field in fields(PersonInfo))).where(
        people.c.workspace_id == workspace_id, people.c.is_live
    )
    if only is not None:
        query = query.where(people.c.external_id.in_(only))
    return {row.external_id: PersonInfo(*row) for row in connection.execute(query)}


def channel_id_of(connection: Connection, workspace_id: int, channel: str) -> int | None:
    named = select(channels.c.id).filter_by(workspace_id=workspace_id, external_id=channel)
    return connection.scalars(named).one_or_none()


def attended_channels(connection: Connection, workspace_id: int) -> dict[str, int]:
    """Those that the bot was in when it last looked."""
    attended = select(channels.c.external_id, channels.c.id).join(coverage)
    rows = connection.execute(attended.where(channels.c.workspace_id == workspace_id, ~channels.c.is_hidden))
    return {row.external_id: row.id for row in rows}


def deactivate_all_but(connection: Connection, workspace_id: int, listed: Collection[str]) -> None:
    active = select(people.c.id, people.c.external_id).filter_by(workspace_id=workspace_id, is_active=True)
    if gone := [row.id for row in connection.execute(active) if row.external_id not in listed]:
        connection.execute(update(people).where(among(people.c.id, gone)).values(is_active=False))


def distrust_exported_members(connection: Connection, workspace_id: int, still_open: Collection[str]) -> None:
    """Who is in a channel that is private now is unknown until the bot is invited, and unknown means no."""
    exported = select(channels).filter_by(workspace_id=workspace_id, access_expires_at=None)
    closed = [
        row.id
        for row in connection.execute(exported)
        if row.visibility is Visibility.MEMBERS
        or (row.visibility is Visibility.WORKSPACE and row.external_id not in still_open)
    ]
    connection.execute(update(channels).where(among(channels.c.id, closed)).values(access_expires_at=now()))


def remove_member(connection: Connection, workspace_id: int, channel: str, person: str) -> None:
    channel_id = channel_id_of(connection, workspace_id, channel)
    person_id = connection.scalar(
        select(people.c.id).filter_by(workspace_id=workspace_id, external_id=person)
    )
    connection.execute(delete(memberships).filter_by(channel_id=channel_id, person_id=person_id))


def close_to_non_members(connection: Connection, workspace_id: int, which: Iterable[str]) -> None:
    open_ones = update(channels).filter_by(workspace_id=workspace_id, visibility=Visibility.WORKSPACE)
    connection.execute(
        open_ones.where(channels.c.external_id.in_(list(which))).values(visibility=Visibility.MEMBERS)
    )


class RightsCheck:
    """Compares someone's rights with the store. Usually they agree, and a command then needs no write."""

    def __init__(self, connection: Connection, workspace_id: int, rights: Rights) -> None:
        self._connection = connection
        self._workspace_id = workspace_id
        them = select(people.c.id).filter_by(workspace_id=workspace_id, external_id=rights.person.external_id)
        self.person_id: int = connection.scalars(them).one()
        here = select(channels.c.id, channels.c.external_id, channels.c.visibility)
        rows = connection.execute(here.filter_by(workspace_id=workspace_id)).all()
        open_ones = {row.external_id for row in rows if row.visibility is Visibility.WORKSPACE}
        self.wrongly_open = rights.barred & open_ones
        self._changes: list[tuple[Table, set[int], set[int]]] = []
        for table, listed in ((memberships, rights.joined), (channel_managers, rights.manages)):
            if listed is not None:
                wanted = {row.id for row in rows if row.external_id in listed}
                stored = set(
                    connection.scalars(select(table.c.channel_id).filter_by(person_id=self.person_id))
                )
                self._changes.append((table, wanted - stored, stored - wanted))

    @property
    def agrees(self) -> bool:
        return not (self.wrongly_open or any(new or gone for _, new, gone in self._changes))

    def mend(self) -> None:
        close_to_non_members(self._connection, self._workspace_id, self.wrongly_open)
        for table, new, gone in self._changes:
            theirs = delete(table).filter_by(person_id=self.person_id)
            self._connection.execute(theirs.where(among(table.c.channel_id, gone)))
            if new:
                rows = [{"channel_id": channel_id, "person_id": self.person_id} for channel_id in new]
                self._connection.execute(insert(table), rows)
