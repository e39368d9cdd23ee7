"""The one access rule: which channels someone can read now."""

from dataclasses import dataclass
from itertools import product
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sqlalchemy import ColumnElement, Connection, and_, false, func, or_, select, true

from config.settings import Settings
from memory.access.tables import channel_managers, channels, memberships, people
from memory.db.columns import AnyRow, among, now
from memory.diary.events import Visibility
from memory.errors import BadInputError, NotFoundError


@dataclass(frozen=True, slots=True)
class Viewer:
    """No channels means no results."""

    channel_ids: frozenset[int]
    timezone: ZoneInfo
    person_id: int | None = None
    managed_ids: frozenset[int] = frozenset()  # the readable channels in which they are an admin
    is_operator: bool = False

    def reads(self, channel_id: ColumnElement[int]) -> ColumnElement[bool]:
        return among(channel_id, sorted(self.channel_ids))

    def within(self, channel_ids: frozenset[int]) -> "Viewer":
        return Viewer(
            self.channel_ids & channel_ids,
            self.timezone,
            self.person_id,
            self.managed_ids & channel_ids,
            self.is_operator,
        )


def operator_viewer(connection: Connection, settings: Settings) -> Viewer:
    everything = frozenset(connection.scalars(select(channels.c.id)))
    return Viewer(everything, settings.timezone, managed_ids=everything, is_operator=True)


def person_viewer(connection: Connection, settings: Settings, person_id: int) -> Viewer:
    person = connection.execute(select(people).where(people.c.id == person_id)).one()
    joined = channels.c.id.in_(select(memberships.c.channel_id).where(memberships.c.person_id == person_id))
    may_read = or_(joined, false() if person.is_guest else _open_to_members_of(person.workspace_id))
    readable = _readable(connection, may_read if person.is_active else false())
    if person.is_admin or person.external_id in settings.admins:
        managed = readable
    else:
        manages = select(channel_managers.c.channel_id).where(channel_managers.c.person_id == person_id)
        managed = readable & _with_followers(connection, frozenset(connection.scalars(manages)))
    return Viewer(readable, timezone_of(person.timezone, settings), person_id, managed)


def channel_viewer(connection: Connection, settings: Settings, channel_id: int) -> Viewer:
    """For a reply posted in a channel: only what everyone there may read."""
    channel = connection.execute(select(channels).where(channels.c.id == channel_id)).one()
    elsewhere = false() if _has_outsiders(connection, channel) else _open_to_members_of(channel.workspace_id)
    return Viewer(_readable(connection, or_(channels.c.id == channel_id, elsewhere)), settings.timezone)


def find_person(connection: Connection, name: str) -> int:
    """By id, or else by handle or full name. For the operator only: it looks in every workspace."""
    wanted = name.removeprefix("@")
    matches = (
        people.c.external_id == wanted,
        func.lower(people.c.handle) == func.lower(wanted),
        func.lower(people.c.name) == func.lower(wanted),
    )
    # An account in use goes before a closed one. The id of a speaker in a file is their name.
    for is_active, match in product((True, False), matches):
        found = connection.execute(select(people).where(match, people.c.is_active == is_active)).all()
        if len(found) > 1:
            ids = ", ".join(person.external_id for person in found[:5])
            raise BadInputError(f"Several people are called {name!r}. Use an id: {ids}.")
        if found:
            return int(found[0].id)
    raise NotFoundError(f"Nobody is called {name!r}.")


def find_channels(connection: Connection, viewer: Viewer, name: str) -> frozenset[int]:
    """By name or id. A name can occur in several workspaces."""
    wanted = name.removeprefix("#")
    named = or_(func.lower(channels.c.name) == func.lower(wanted), channels.c.external_id == wanted)
    found = frozenset(connection.scalars(select(channels.c.id).where(named))) & viewer.channel_ids
    if not found:
        raise NotFoundError(f"There is no channel called #{wanted}.")
    return found


def find_channel(connection: Connection, viewer: Viewer, name: str) -> int:
    found = find_channels(connection, viewer, name)
    if len(found) > 1:
        ids = ", ".join(connection.scalars(select(channels.c.external_id).where(among(channels.c.id, found))))
        raise BadInputError(f"Several channels are called {name!r}. Use an id: {ids}.")
    return next(iter(found))


def timezone_of(name: str | None, settings: Settings) -> ZoneInfo:
    try:
        return ZoneInfo(name) if name else settings.timezone
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return settings.timezone


def _open_to_members_of(workspace_id: int) -> ColumnElement[bool]:
    return or_(
        channels.c.visibility == Visibility.EVERYONE,
        and_(channels.c.visibility == Visibility.WORKSPACE, channels.c.workspace_id == workspace_id),
    )


def _readable(connection: Connection, may_read: ColumnElement[bool]) -> frozenset[int]:
    is_known = func.coalesce(channels.c.access_expires_at > now(), true())
    direct = connection.scalars(select(channels.c.id).where(may_read, is_known, ~channels.c.is_hidden)).all()
    return _with_followers(connection, frozenset(direct))


def _with_followers(connection: Connection, channel_ids: frozenset[int]) -> frozenset[int]:
    """Adds the files whose audience is one of these channels."""
    followers = select(channels.c.id, channels.c.audience_id).where(channels.c.audience_id.is_not(None))
    return channel_ids | {id_ for id_, audience in connection.execute(followers) if audience in channel_ids}


def _has_outsiders(connection: Connection, channel: AnyRow) -> bool:
    guests = select(memberships).join(people).where(memberships.c.channel_id == channel.id, people.c.is_guest)
    return bool(channel.is_shared or connection.scalar(select(guests.exists())))
