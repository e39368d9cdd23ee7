"""What goes from here when a person is forgotten."""

from sqlalchemy import Connection, Text, cast, delete, update

from memory.briefs.tables import follows, recaps_taken, subscriptions
from memory.diary.tables import meetings


def erase_briefs_of(connection: Connection, person_id: int) -> None:
    for table in (follows, subscriptions, recaps_taken):
        connection.execute(delete(table).filter_by(person_id=person_id))
    untitled = "Untitled meeting " + cast(meetings.c.id, Text)
    connection.execute(update(meetings).filter_by(named_by=person_id).values(title=untitled, named_by=None))
