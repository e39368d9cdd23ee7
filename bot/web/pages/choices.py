"""The options of the forms' lists."""

from sqlalchemy import Connection, select

from memory.access.tables import channels
from memory.access.viewer import Viewer


def channel_names(connection: Connection, viewer: Viewer) -> dict[int, str]:
    readable = select(channels.c.id, channels.c.name).where(viewer.reads(channels.c.id))
    return {row.id: row.name for row in connection.execute(readable.order_by(channels.c.name))}
