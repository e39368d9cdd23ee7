"""Adds messages that the diary has not seen."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, insert, select, update

from memory.access.directory import Directory
from memory.diary.events import Posted
from memory.diary.masking import storable
from memory.diary.noise import is_chatter
from memory.diary.tables import EventKind, diary_events, meetings, message_texts, messages, windows
from memory.diary.windows import Urgency, place, reopen
from memory.index.entries import index_messages


def add_messages(
    connection: Connection,
    directory: Directory,
    channel_id: int,
    posts: Sequence[Posted],
    urgency: Urgency | None,
) -> list[int]:
    """Without an urgency the messages join no window, so nothing is extracted from them."""
    posts = sorted(posts, key=lambda post: post.said_at)
    threads = _threads_of(connection, channel_id, posts)
    window_ids = _place_all(connection, channel_id, posts, threads, urgency) if urgency else {}
    titles = sorted({post.meeting for post in posts if post.meeting})
    meeting_ids = {title: meeting_id(connection, channel_id, title) for title in titles}
    held = _meetings_held(connection, channel_id, posts)
    rows = []
    for post in posts:
        author = directory.person(post.author)
        is_automatic = post.is_automatic or author.is_bot
        rows.append(
            {
                "channel_id": channel_id,
                "source_id": post.source_id,
                "author_id": author.id,
                "said_at": post.said_at,
                "edited_at": post.edited_at,
                "thread": threads[post.source_id] or None,
                "reply_to": post.reply_to,
                "url": post.url,
                "window_id": window_ids.get(post.source_id),
                "meeting_id": meeting_ids.get(post.meeting or "", held.get(post.source_id)),
                "offset_seconds": post.offset_seconds,
                "is_automatic": is_automatic,
                "is_noise": is_automatic or is_chatter(post.text),
            }
        )
    added = connection.execute(insert(messages).returning(messages.c.source_id, messages.c.id), rows)
    ids: dict[str, int] = {source_id: message_id for source_id, message_id in added}  # noqa: C416
    connection.execute(
        insert(message_texts), [{"message_id": ids[p.source_id], "text": p.text} for p in posts]
    )
    connection.execute(
        insert(diary_events).values(channel_id=channel_id, kind=EventKind.POSTED),
        [{"source_id": r["source_id"], "person_id": r["author_id"], "at": r["said_at"]} for r in rows],
    )
    index_messages(connection, ids.values())
    if urgency:
        _move_into_their_threads(connection, channel_id, set(threads.values()) - {""}, urgency)
    return [ids[post.source_id] for post in posts]


def meeting_id(connection: Connection, channel_id: int, title: str) -> int:
    identity = {"channel_id": channel_id, "title": meeting_title(title)}
    known: int | None = connection.scalar(select(meetings.c.id).filter_by(**identity))
    return known or connection.execute(insert(meetings).returning(meetings.c.id), identity).scalar_one()


def meeting_title(given: str) -> str:
    return storable(given)[:300]


def _meetings_held(connection: Connection, channel_id: int, posts: Sequence[Posted]) -> dict[str, int]:
    """For each post, the meeting that was going on in the chat when it was said."""
    overlapping = (
        select(meetings)
        .filter_by(channel_id=channel_id)
        .where(meetings.c.held_from <= posts[-1].said_at, meetings.c.held_until > posts[0].said_at)
    )
    return {
        post.source_id: meeting.id
        for meeting in connection.execute(overlapping)
        for post in posts
        if meeting.held_from <= post.said_at < meeting.held_until
    }


def _threads_of(connection: Connection, channel_id: int, posts: Sequence[Posted]) -> dict[str, str]:
    """A message whose replies have arrived is the start of their thread, whether or not it says so."""
    started = {post.thread for post in posts if post.thread}
    started.update(
        connection.scalars(
            select(windows.c.thread).where(
                windows.c.channel_id == channel_id, windows.c.thread.in_([post.source_id for post in posts])
            )
        )
    )
    return {p.source_id: p.thread or (p.source_id if p.source_id in started else "") for p in posts}


def _place_all(
    connection: Connection,
    channel_id: int,
    posts: Sequence[Posted],
    threads: dict[str, str],
    urgency: Urgency,
) -> dict[str, int]:
    by_thread: dict[str, list[Posted]] = defaultdict(list)
    for post in posts:
        by_thread[threads[post.source_id]].append(post)
    window_ids: dict[str, int] = {}
    for thread, group in by_thread.items():
        placed = place(connection, channel_id, thread, [post.said_at for post in group], urgency)
        window_ids.update(zip((post.source_id for post in group), placed, strict=True))
    return window_ids


def _move_into_their_threads(
    connection: Connection, channel_id: int, threads: Collection[str], urgency: Urgency
) -> None:
    """A proposal must be read with its replies, so its first reply takes it out of the channel's burst."""
    if not threads:
        return
    parents = connection.execute(
        select(messages).where(
            messages.c.channel_id == channel_id,
            messages.c.source_id.in_(threads),
            messages.c.thread.is_(None),
            messages.c.window_id.is_not(None),
        )
    ).all()
    for parent in parents:
        (window_id,) = place(connection, channel_id, parent.source_id, [parent.said_at], urgency)
        moved = {"thread": parent.source_id, "window_id": window_id}
        connection.execute(update(messages).where(messages.c.id == parent.id).values(moved))
    reopen(connection, {parent.window_id for parent in parents}, urgency)
    index_messages(connection, [parent.id for parent in parents])
