"""Writes events into the diary. Repeats and reordering are harmless."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Connection, delete, insert, select, update

from memory.access.directory import Directory
from memory.capture.tables import pauses
from memory.db.columns import AnyRow, among
from memory.diary.erasure import erase_messages, erase_wording
from memory.diary.events import (
    ChannelInfo,
    Deleted,
    Event,
    Origin,
    PersonInfo,
    Posted,
    Reacted,
    WorkspaceInfo,
)
from memory.diary.masking import MAX_MESSAGE_CHARS, mask_secrets, storable
from memory.diary.noise import is_chatter
from memory.diary.posting import add_messages
from memory.diary.tables import EventKind, diary_events, message_texts, messages, reactions
from memory.diary.windows import Urgency, reopen
from memory.facts.erasure import release_rulings
from memory.facts.typos import says_the_same
from memory.index.entries import index_messages


class Effect(StrEnum):
    """What recording did with a message."""

    NEW = "new"
    EDITED = "edited"
    DELETED = "deleted"
    UNCHANGED = "unchanged"
    KEPT_OUT = "kept out"  # erased earlier, or its channel is not being recorded


def record(
    connection: Connection,
    workspace: WorkspaceInfo,
    events: Iterable[Event],
    origin: Origin,
    quiet_seconds: float = 0,
) -> Counter[Effect]:
    """Takes up to a few thousand events. Their windows are read once quiet for `quiet_seconds`."""
    directory = Directory(connection, workspace, origin)
    urgency = Urgency(timedelta(seconds=quiet_seconds), is_backlog=origin is not Origin.LIVE)
    by_channel: dict[str, list[Posted | Deleted | Reacted]] = defaultdict(list)
    for event in events:
        match event:
            case PersonInfo():
                named = replace(event, handle=storable(event.handle), name=storable(event.name))
                directory.describe_person(named)
            case ChannelInfo():
                directory.describe_channel(replace(event, name=storable(event.name)))
            case _:
                by_channel[event.channel].append(event)
    effects: Counter[Effect] = Counter()
    for channel, channel_events in by_channel.items():
        effects += _ChannelRecorder(connection, directory, channel, urgency).record(channel_events)
    return effects


class _ChannelRecorder:
    def __init__(self, connection: Connection, directory: Directory, channel: str, urgency: Urgency) -> None:
        self._connection = connection
        self._directory = directory
        self._channel = directory.channel(channel)
        self._urgency = urgency
        self._is_recording = not (self._channel.is_paused or self._channel.is_hidden)
        self._pauses = connection.execute(select(pauses).filter_by(channel_id=self._channel.id)).all()
        self._effects: Counter[Effect] = Counter()

    def record(self, events: Sequence[Posted | Deleted | Reacted]) -> Counter[Effect]:
        # Deletions go first, so that a message deleted within this batch is never written at all.
        self._delete([event for event in events if isinstance(event, Deleted)])
        self._post([event for event in events if isinstance(event, Posted)])
        self._react([event for event in events if isinstance(event, Reacted)])
        return self._effects

    def _stored(self, events: Sequence[Posted | Deleted | Reacted]) -> dict[str, AnyRow]:
        if not events:
            return {}
        rows = self._connection.execute(
            select(messages, message_texts.c.text)
            .outerjoin(message_texts)
            .where(messages.c.channel_id == self._channel.id)
            .where(messages.c.source_id.in_({event.source_id for event in events}))
        )
        return {row.source_id: row for row in rows}

    def _delete(self, deletions: Sequence[Deleted]) -> None:
        stored = self._stored(deletions)
        for source_id, deletion in {event.source_id: event for event in deletions}.items():
            if source_id not in stored:
                self._bury(source_id, deletion)
                self._log(source_id, EventKind.DELETED, None, deletion)
        if present := [row.id for row in stored.values() if not row.is_erased]:
            self._effects[Effect.DELETED] += erase_messages(
                self._connection, among(messages.c.id, present), EventKind.DELETED
            )

    def _bury(self, source_id: str, event: Deleted | Posted) -> None:
        at = event.at if isinstance(event, Deleted) else event.said_at
        tombstone = {"channel_id": self._channel.id, "source_id": source_id, "said_at": at, "is_erased": True}
        self._connection.execute(insert(messages), tombstone)

    def _post(self, posts: Sequence[Posted]) -> None:
        latest = {post.source_id: post for post in sorted(posts, key=lambda p: p.edited_at or p.said_at)}
        self._effects[Effect.UNCHANGED] += len(posts) - len(latest)
        stored = self._stored(posts)
        new = []
        for post in latest.values():
            row = stored.get(post.source_id)
            if row is not None:
                self._effects[Effect.KEPT_OUT if row.is_erased else self._edit(row, _cleaned(post))] += 1
            elif self._admits(post):
                new.append(_cleaned(post))
            else:
                self._effects[Effect.KEPT_OUT] += 1
                if self._channel.is_paused and not self._urgency.is_backlog:
                    # Said off the record, so no later catch-up or export may bring it in.
                    self._bury(post.source_id, post)
        if new:
            add_messages(self._connection, self._directory, self._channel.id, new, self._urgency)
            self._effects[Effect.NEW] += len(new)

    def _admits(self, post: Posted) -> bool:
        if self._was_paused(post.said_at) or self._was_paused(post.edited_at):
            return False
        cutoffs = (self._channel.purged_at, self._directory.person(post.author).forgotten_at)
        return self._is_recording and all(cutoff is None or post.said_at > cutoff for cutoff in cutoffs)

    def _was_paused(self, at: datetime | None) -> bool:
        return at is not None and any(one.began_at <= at <= (one.ended_at or at) for one in self._pauses)

    def _edit(self, row: AnyRow, post: Posted) -> Effect:
        if post.edited_at is None or (row.edited_at and post.edited_at <= row.edited_at):
            return Effect.UNCHANGED
        this_message = messages.c.id == row.id
        self._connection.execute(update(messages).where(this_message).values(edited_at=post.edited_at))
        if post.text == row.text:
            return Effect.UNCHANGED
        if self._was_paused(post.edited_at):  # the old wording must go, and the new is off the record
            erase_messages(self._connection, this_message, EventKind.DELETED)
            return Effect.KEPT_OUT
        self._log(post.source_id, EventKind.EDITED, row.author_id, post)
        erase_wording(self._connection, [row.id], self._urgency)
        if not says_the_same(self._connection, row.text, post.text):
            release_rulings(self._connection, row.id)
        self._connection.execute(insert(message_texts), {"message_id": row.id, "text": post.text})
        is_noise = row.is_automatic or is_chatter(post.text)
        self._connection.execute(update(messages).where(this_message).values(is_noise=is_noise))
        index_messages(self._connection, [row.id])
        return Effect.EDITED

    def _react(self, events: Sequence[Reacted]) -> None:
        if not (events and self._is_recording):
            return
        here = (reactions.c.channel_id == self._channel.id) & reactions.c.source_id.in_(
            {event.source_id for event in events}
        )
        rows = self._connection.execute(select(reactions).where(here))
        known = {(row.source_id, row.person_id, row.emoji): row._asdict() for row in rows}
        changed = set()
        for event in sorted(events, key=lambda reaction: reaction.at):
            person, emoji = self._directory.person(event.person), storable(event.emoji)[:100]
            before = known.get((event.source_id, person.id, emoji))
            is_forgotten = person.forgotten_at and event.at <= person.forgotten_at
            # A copy of a meeting may be dated later than the original, and its reactions with it.
            is_repeat = before and self._urgency.is_backlog and before["is_present"] == event.present
            if is_forgotten or is_repeat or (before and before["at"] >= event.at):
                continue
            known[event.source_id, person.id, emoji] = {
                "channel_id": self._channel.id,
                "source_id": event.source_id,
                "person_id": person.id,
                "emoji": emoji,
                "at": event.at,
                "is_present": event.present,
            }
            changed.add(event.source_id)
            kind = EventKind.REACTED if event.present else EventKind.UNREACTED
            self._log(event.source_id, kind, person.id, event)
        if changed:
            self._connection.execute(delete(reactions).where(here))
            self._connection.execute(insert(reactions), list(known.values()))
            touched = {row.window_id for row in self._stored(events).values() if row.source_id in changed}
            reopen(self._connection, touched - {None}, self._urgency)

    def _log(
        self, source_id: str, kind: EventKind, person_id: int | None, event: Posted | Deleted | Reacted
    ) -> None:
        at = event.edited_at if isinstance(event, Posted) else event.at
        entry = {"source_id": source_id, "kind": kind, "person_id": person_id, "at": at}
        self._connection.execute(insert(diary_events), entry | {"channel_id": self._channel.id})


def _cleaned(post: Posted) -> Posted:
    return replace(post, text=mask_secrets(post.text[:MAX_MESSAGE_CHARS]))
