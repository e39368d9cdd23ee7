"""The diary in teamlore's own import format."""

import json
from collections import Counter
from collections.abc import Iterator

from sqlalchemy import Connection, select

from memory.access.tables import channels
from memory.access.viewer import Viewer
from memory.diary.reads import stream_messages


def diary_lines(connection: Connection, viewer: Viewer) -> Iterator[str]:
    names = _distinct_names(connection, viewer)
    for message in stream_messages(connection, viewer):
        line = {
            "id": message.source_id,
            "channel": names[message.channel_id],
            "author": message.author,
            "time": message.said_at.isoformat(),
            "text": message.text,
        }
        extras = {
            "thread": message.thread,
            "meeting": message.meeting,
            "url": message.url,
            "automatic": message.is_automatic,
        }
        yield (
            json.dumps(line | {name: value for name, value in extras.items() if value}, ensure_ascii=False)
            + "\n"
        )


def _distinct_names(connection: Connection, viewer: Viewer) -> dict[int, str]:
    """An import knows a channel by its name, so two workspaces' #general must not become one."""
    readable = select(channels.c.id, channels.c.name).where(viewer.reads(channels.c.id))
    seen: Counter[str] = Counter()
    names = {}
    for channel_id, name in connection.execute(readable.order_by(channels.c.id)):
        seen[name] += 1
        names[channel_id] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names
