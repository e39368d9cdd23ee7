"""What teamlore has to say unasked. Anything may queue a notice; a running bot delivers it.

A notice holds no words, only a command to run. It is worded when it is sent, with the access of that
moment, so nothing erased or since hidden can go out.
"""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Column, Connection, Table, Text, insert, select, update

from memory.access.tables import channels, people
from memory.db.columns import Instant, metadata, now, primary_id, reference

GIVE_UP_AFTER = timedelta(hours=24)

outbox = Table(
    "outbox",
    metadata,
    primary_id(),
    Column("key", Text, nullable=False, unique=True),
    Column("command", Text, nullable=False),
    Column("argument", Text, nullable=False),
    reference("person_id", "people", nullable=True),
    reference("channel_id", "channels", nullable=True),
    Column("thread", Text),
    Column("queued_at", Instant, nullable=False),
    Column("taken_at", Instant, index=True),
)


@dataclass(frozen=True, slots=True)
class Notice:
    """For a person, by direct message, or for a channel, drawing only on what everyone there may read."""

    key: str  # a key is queued once, ever
    command: str  # a chat command. If its reply has no blocks, nothing is sent
    argument: str = ""  # ids, never people's words
    person_id: int | None = None
    channel_id: int | None = None
    thread: str | None = None  # the source id of the message to answer


def is_queued(connection: Connection, key: str) -> bool:
    return bool(connection.scalar(select(outbox.c.id).filter_by(key=key)))


def queue(connection: Connection, notice: Notice) -> bool:
    if is_queued(connection, notice.key):
        return False
    connection.execute(
        insert(outbox), {name: getattr(notice, name) for name in Notice.__slots__} | {"queued_at": now()}
    )
    return True


def waiting(connection: Connection, workspace_id: int) -> list[Notice]:
    rows = connection.execute(
        select(*(outbox.c[name] for name in Notice.__slots__))
        .outerjoin(people, people.c.id == outbox.c.person_id)
        .outerjoin(channels, channels.c.id == outbox.c.channel_id)
        .where(outbox.c.taken_at.is_(None), outbox.c.queued_at > now() - GIVE_UP_AFTER)
        .where((people.c.workspace_id == workspace_id) | (channels.c.workspace_id == workspace_id))
        .order_by(outbox.c.id)
    )
    return [Notice(**row._asdict()) for row in rows]


def take(connection: Connection, notice: Notice) -> bool:
    """Commit this before sending, so that no notice is ever sent twice."""
    untaken = update(outbox).where(outbox.c.key == notice.key, outbox.c.taken_at.is_(None))
    return bool(connection.execute(untaken.values(taken_at=now())).rowcount)


def put_back(connection: Connection, notice: Notice) -> None:
    """Only when it is certain that nothing was sent."""
    connection.execute(update(outbox).filter_by(key=notice.key).values(taken_at=None))
