"""Digests and due-date reminders, for those who asked for them."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from sqlalchemy import Connection, insert, select, update

from memory.access.tables import people
from memory.access.viewer import person_viewer
from memory.bootstrap import Memory
from memory.briefs.scope import Scope
from memory.briefs.tables import Cadence, subscriptions
from memory.briefs.todo import open_commitments
from memory.db.columns import AnyRow, now
from memory.facts.tables import facts
from memory.outbox import Notice, is_queued, queue

LONGEST_DIGEST = timedelta(days=14)  # after an outage
NOTICE_GIVEN = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Subscription:
    cadence: Cadence | None = None
    wants_reminders: bool = False


def subscription_of(connection: Connection, person_id: int) -> Subscription:
    own = select(subscriptions.c.cadence, subscriptions.c.wants_reminders).filter_by(person_id=person_id)
    return Subscription(*connection.execute(own).first() or ())


def subscribe(connection: Connection, person_id: int, wanted: Subscription) -> None:
    """A first digest covers what happens from now on."""
    values: dict[str, object] = {"cadence": wanted.cadence, "wants_reminders": wanted.wants_reminders}
    if subscription_of(connection, person_id).cadence is None:
        values["digested_until"] = now()
    if not connection.execute(update(subscriptions).filter_by(person_id=person_id).values(values)).rowcount:
        connection.execute(insert(subscriptions).values(person_id=person_id, **values))


def queue_digests(memory: Memory, moment: datetime | None = None) -> int:
    """Queues the digests and reminders that are due. Each has a key of its own, so none goes twice."""
    with memory.store.read() as connection:
        wanted = subscriptions.c.cadence.is_not(None) | subscriptions.c.wants_reminders
        subscribers = connection.execute(select(subscriptions).join(people).where(wanted, people.c.is_active))
        due = [
            one
            for subscriber in subscribers.all()
            for one in _due_for(connection, memory, subscriber, moment or now())
            if not is_queued(connection, one[0].key)
        ]
    if not due:
        return 0
    with memory.store.write() as connection:
        for notice, covered_until in due:
            if queue(connection, notice) and covered_until:
                own = update(subscriptions).filter_by(person_id=notice.person_id)
                connection.execute(own.values(digested_until=covered_until))
    return len(due)


def _due_for(
    connection: Connection, memory: Memory, subscriber: AnyRow, moment: datetime
) -> list[tuple[Notice, datetime | None]]:
    person_id = subscriber.person_id
    viewer = person_viewer(connection, memory.settings, person_id)
    local = moment.astimezone(viewer.timezone)
    morning = datetime.combine(local.date(), time(memory.settings.briefs.hour), viewer.timezone)
    # With no channels, their access is unknown for now, and a digest would wrongly come out empty.
    if local < morning or not viewer.channel_ids:
        return []
    due: list[tuple[Notice, datetime | None]] = []
    end = morning - timedelta(days=morning.weekday() if subscriber.cadence is Cadence.WEEKLY else 0)
    if subscriber.cadence and end > subscriber.digested_until:
        covered = Scope(max(subscriber.digested_until, end - LONGEST_DIGEST), end)
        due.append(
            (Notice(f"digest:{person_id}:{end.date()}", "digest-due", covered.bookmark, person_id), end)
        )
    if subscriber.wants_reminders:
        soon = facts.c.due.between(local.date(), local.date() + NOTICE_GIVEN)
        due += [
            (Notice(f"reminder:{person_id}:{fact.id}", "reminder", fact.label, person_id), None)
            for fact in open_commitments(connection, viewer, soon)
        ]
    return due
