"""The topics that people follow."""

from sqlalchemy import Connection, delete, insert, select

from memory.briefs.tables import follows
from memory.db.store import note_erasure
from memory.diary.masking import mask_secrets
from memory.errors import BadInputError, NotFoundError
from memory.index.terms import stems_of

MAX_TOPIC_CHARS = 80
MAX_FOLLOWS = 20


def followed_by(connection: Connection, person_id: int) -> dict[int, str]:
    own = select(follows.c.id, follows.c.topic).filter_by(person_id=person_id).order_by(follows.c.id)
    return dict(connection.execute(own).all())


def follow(connection: Connection, person_id: int, topic: str) -> None:
    if len(topic) > MAX_TOPIC_CHARS:
        raise BadInputError(f"A topic has at most {MAX_TOPIC_CHARS} characters.")
    topic = " ".join(mask_secrets(topic).split()).strip('"“”')
    if not stems_of(topic):
        raise BadInputError("Name a topic, such as billing.")
    followed = followed_by(connection, person_id)
    if any(stems_of(known) == stems_of(topic) for known in followed.values()):
        return
    if len(followed) >= MAX_FOLLOWS:
        raise BadInputError(f"You can follow {MAX_FOLLOWS} topics. Unfollow one first.")
    connection.execute(insert(follows).values(person_id=person_id, topic=topic))


def unfollow(connection: Connection, person_id: int, topic: str) -> None:
    """By its words or, from a button, its id."""
    followed = followed_by(connection, person_id)
    wanted = stems_of(topic[:MAX_TOPIC_CHARS])
    found = [id_ for id_, known in followed.items() if stems_of(known) == wanted]
    if not (found := found or [id_ for id_ in followed if topic == f"id:{id_}"]):
        raise NotFoundError("You do not follow that.")
    connection.execute(delete(follows).filter_by(id=found[0]))
    note_erasure(connection)
