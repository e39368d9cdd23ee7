"""What may be shown to a model."""

from sqlalchemy import Connection, select

from memory.access.tables import channels
from memory.access.viewer import Viewer


def for_model(connection: Connection, viewer: Viewer) -> Viewer:
    """Read with this whatever goes into a prompt: it leaves out the local-only channels."""
    shareable = select(channels.c.id).where(~channels.c.is_local_only)
    return viewer.within(frozenset(connection.scalars(shareable)))
