"""Keeps workspaces, people, channels and their members as the platform or a file describes them."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Table, delete, insert, select, update

from memory.access.tables import channel_managers, channels, memberships, people, workspaces
from memory.db.columns import AnyRow, among, now
from memory.diary.events import ChannelInfo, Origin, PersonInfo, Platform, Visibility, WorkspaceInfo

LIVE_ACCESS_LASTS = timedelta(hours=1)


class Directory:
    """One workspace's people and channels, for the length of one write transaction."""

    def __init__(self, connection: Connection, workspace: WorkspaceInfo, origin: Origin) -> None:
        self._connection = connection
        self._is_live = origin is not Origin.EXPORT
        self._is_files = workspace.platform is Platform.FILES
        self._people: dict[str, AnyRow] = {}
        self._channels: dict[str, AnyRow] = {}
        known = select(workspaces.c.id).filter_by(
            platform=workspace.platform, external_id=workspace.external_id
        )
        self.workspace_id: int = (
            connection.scalar(known)
            or connection.execute(
                insert(workspaces).returning(workspaces.c.id), asdict(workspace)
            ).scalar_one()
        )

    def person(self, external_id: str) -> AnyRow:
        """Someone not yet described reads nothing: they are an inactive guest until then."""
        if external_id not in self._people:
            stranger = {"handle": external_id, "name": external_id, "is_guest": True}
            self._people[external_id] = self._find_or_add(people, external_id, stranger)
        return self._people[external_id]

    def channel(self, external_id: str) -> AnyRow:
        """A channel not yet described is the operator's alone."""
        if external_id not in self._channels:
            unknown = {"name": external_id, "visibility": Visibility.OPERATOR}
            self._channels[external_id] = self._find_or_add(channels, external_id, unknown)
        return self._channels[external_id]

    def describe_person(self, info: PersonInfo) -> None:
        person = self.person(info.external_id)
        if self._is_live or not person.is_live:
            values = asdict(info) | {"is_live": self._is_live}
            self._people[info.external_id] = self._change(people, person, values)

    def describe_channel(self, info: ChannelInfo) -> None:
        channel = self.channel(info.external_id)
        if channel.access_expires_at and not self._is_live:
            return
        # A meeting's name comes from its path, and a copy from another path must not change it.
        keeps_name = self._is_files and channel.name != channel.external_id
        name = channel.name if keeps_name else info.name
        values: dict[str, Any] = {"name": name, "is_shared": info.is_shared}
        # A file without permissions says nothing about them, so an audience given earlier stands.
        if self._is_live or info.visibility is not Visibility.OPERATOR or info.audience_id:
            values |= {"visibility": info.visibility, "audience_id": info.audience_id}
        audience = select(channels.c.is_local_only).filter_by(id=info.audience_id)
        if info.audience_id and self._connection.scalar(audience):
            values["is_local_only"] = True
        if self._is_live and (info.members is not None or not channel.access_expires_at):
            # Members known only from an export are not believed once the platform itself is heard.
            values["access_expires_at"] = now() + (timedelta() if info.members is None else LIVE_ACCESS_LASTS)
        self._channels[info.external_id] = self._change(channels, channel, values)
        if info.members is not None:
            self._set_people(memberships, channel.id, info.members)
            self._set_people(channel_managers, channel.id, info.managers)

    def _set_people(self, table: Table, channel_id: int, external_ids: Iterable[str]) -> None:
        here = table.c.channel_id == channel_id
        listed = self._connection.execute(select(people.c.external_id, people.c.id).join(table).where(here))
        ids = {row.external_id: row.id for row in listed}
        wanted = {ids.get(external_id) or self.person(external_id).id for external_id in sorted(external_ids)}
        known = set(ids.values())
        if gone := known - wanted:
            self._connection.execute(delete(table).where(here, among(table.c.person_id, gone)))
        if new := wanted - known:
            self._connection.execute(insert(table), [{"channel_id": channel_id, "person_id": p} for p in new])

    def _find_or_add(self, table: Table, external_id: str, defaults: dict[str, Any]) -> AnyRow:
        identity = {"workspace_id": self.workspace_id, "external_id": external_id}
        found = self._connection.execute(select(table).filter_by(**identity)).first()
        return found or self._connection.execute(insert(table).returning(table), identity | defaults).one()

    def _change(self, table: Table, row: AnyRow, values: dict[str, Any]) -> AnyRow:
        if all(getattr(row, name) == value for name, value in values.items()):
            return row
        changed = update(table).where(table.c.id == row.id).values(values).returning(table)
        return self._connection.execute(changed).one()
