"""What people have taken back or shut off, which no older backup may undo."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, Table, select, update

from memory.access.tables import channels, people, workspaces
from memory.db.columns import AnyRow
from memory.diary.erasure import forget_person, purge_channel
from memory.diary.events import Deleted, Origin, Posted, WorkspaceInfo
from memory.diary.record import record
from memory.diary.tables import message_texts, messages

EVENTS_PER_BATCH = 2000

# Row ids can differ between two stores, so everything goes by the platform's own ids.
Identity = tuple[WorkspaceInfo, str]


@dataclass(frozen=True, slots=True)
class PrivacyChoices:
    people: dict[Identity, AnyRow]
    channels: dict[Identity, AnyRow]
    retractions: dict[Identity, list[Deleted | Posted]]  # erasures and edits, by channel

    @classmethod
    def read(cls, connection: Connection) -> "PrivacyChoices":
        known_channels = _by_identity(connection, channels)
        retractions = _retractions(connection, {row.id: key for key, row in known_channels.items()})
        return cls(_by_identity(connection, people), known_channels, retractions)

    def apply(self, connection: Connection) -> None:
        for identity, restored in _by_identity(connection, channels).items():
            if chosen := self.channels.get(identity):
                _retract(connection, identity[0], restored.id, self.retractions.get(identity, []))
                _keep_channel_choices(connection, restored, chosen)
        for identity, restored in _by_identity(connection, people).items():
            chosen = self.people.get(identity)
            if chosen and _is_later(chosen.forgotten_at, restored.forgotten_at):
                forget_person(connection, restored.id)
                connection.execute(
                    update(people).filter_by(id=restored.id).values(forgotten_at=chosen.forgotten_at)
                )


def _by_identity(connection: Connection, table: Table) -> dict[Identity, AnyRow]:
    known = {
        row.id: WorkspaceInfo(row.platform, row.external_id) for row in connection.execute(select(workspaces))
    }
    return {(known[row.workspace_id], row.external_id): row for row in connection.execute(select(table))}


def _retractions(
    connection: Connection, identities: dict[int, Identity]
) -> dict[Identity, list[Deleted | Posted]]:
    rows = connection.execute(
        select(messages, message_texts.c.text, people.c.external_id.label("author"))
        .select_from(messages.outerjoin(message_texts).outerjoin(people))
        .where(messages.c.is_erased | messages.c.edited_at.is_not(None))
    )
    retractions: dict[Identity, list[Deleted | Posted]] = defaultdict(list)
    for row in rows:
        identity = identities[row.channel_id]
        retractions[identity].append(
            Deleted(identity[1], row.source_id, row.said_at)
            if row.is_erased
            else Posted(
                identity[1], row.source_id, row.author, row.said_at, row.text, edited_at=row.edited_at
            )
        )
    return retractions


def _retract(
    connection: Connection, workspace: WorkspaceInfo, channel_id: int, events: list[Deleted | Posted]
) -> None:
    restored = set(connection.scalars(select(messages.c.source_id).filter_by(channel_id=channel_id)))
    due = [event for event in events if isinstance(event, Deleted) or event.source_id in restored]
    for start in range(0, len(due), EVENTS_PER_BATCH):
        record(connection, workspace, due[start : start + EVENTS_PER_BATCH], Origin.BACKFILL)


def _keep_channel_choices(connection: Connection, restored: AnyRow, chosen: AnyRow) -> None:
    kept = {name: getattr(chosen, name) for name in ("is_paused", "is_local_only", "is_hidden")}
    if _is_later(chosen.purged_at, restored.purged_at):
        purge_channel(connection, restored.id)
        kept["purged_at"] = chosen.purged_at
    connection.execute(update(channels).filter_by(id=restored.id).values(kept))


def _is_later(time: datetime | None, other: datetime | None) -> bool:
    return time is not None and (other is None or time > other)
