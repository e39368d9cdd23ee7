"""Unasked warnings, in the channels that opted in. Only what is certain from the words is worth one."""

import re
from datetime import timedelta

from sqlalchemy import Connection, delete, func, insert, select, update

from memory.access.viewer import Viewer, channel_viewer
from memory.bootstrap import Memory
from memory.briefs.foresight import Caution, Clash, certain_cautions, gravest_first, standing_near
from memory.briefs.phrases import sentences_of
from memory.briefs.plans import MAX_PLAN_CHARS, RELEASE, Plan, doings_of
from memory.briefs.prerequisites import prerequisite_in
from memory.briefs.tables import watches
from memory.db.columns import AnyRow, now
from memory.diary.reads import Message, list_messages
from memory.diary.tables import messages
from memory.errors import NotAllowedError
from memory.outbox import Notice, queue

STILL_FRESH = timedelta(minutes=30)  # history that arrives late gets no warning
MESSAGES_PER_LOOK = 100

_INTENDS = re.compile(
    r"\b(?:let['’]?s|(?:we|i)(?:['’]ll| will| plan to| intend to)|going to|gonna|about to|plan is)\b"
    r"|\bplanning (?:to|on)\b|\b(?:we['’]re|we are|i['’]m|i am) \w+ing\b|打算|准备|计划|我来|我们[要就]",
    re.IGNORECASE,
)


def is_watched(connection: Connection, channel_id: int) -> bool:
    return bool(connection.scalar(select(watches.c.channel_id).filter_by(channel_id=channel_id)))


def set_watched(connection: Connection, viewer: Viewer, channel_id: int, is_on: bool) -> None:
    if channel_id not in viewer.managed_ids:
        raise NotAllowedError("Only an admin can turn warnings on or off.")
    if not is_on:
        connection.execute(delete(watches).filter_by(channel_id=channel_id))
    elif not is_watched(connection, channel_id):
        newest = connection.scalar(select(func.max(messages.c.id))) or 0
        connection.execute(insert(watches).values(channel_id=channel_id, last_message_id=newest))


def cautions_about(connection: Connection, memory: Memory, viewer: Viewer, message: Message) -> list[Caution]:
    text = message.text[:MAX_PLAN_CHARS]
    if message.is_noise or not any(_is_plan(sentence) for sentence in sentences_of(text)):
        return []
    # Just before it was said, so that a plan never clashes with the fact made from it.
    plan = Plan.of(text, (message.said_at - timedelta(microseconds=1)).astimezone(viewer.timezone))
    cautions = certain_cautions(plan, standing_near(connection, memory, viewer, plan))
    return gravest_first([caution for caution in cautions if _is_worth_interrupting(caution)])


def queue_warnings(memory: Memory) -> int:
    """Returns how many channels had new messages."""
    with memory.store.read() as connection:
        newest = connection.scalar(select(func.max(messages.c.id))) or 0
        unseen = (messages.c.channel_id == watches.c.channel_id) & (messages.c.id > watches.c.last_message_id)
        active = connection.execute(select(watches).where(select(messages).where(unseen).exists())).all()
        notices = [_notices_for(connection, memory, watch) for watch in active]
    for watch, choices in zip(active, notices, strict=True):
        with memory.store.write() as connection:
            unchanged = update(watches).filter_by(
                channel_id=watch.channel_id, last_message_id=watch.last_message_id
            )
            is_ours = connection.execute(unchanged.values(last_message_id=newest)).rowcount
            if is_ours and any(queue(connection, notice) for notice in choices):
                connection.execute(
                    update(watches).filter_by(channel_id=watch.channel_id).values(warned_at=now())
                )
    return len(active)


def _notices_for(connection: Connection, memory: Memory, watch: AnyRow) -> list[Notice]:
    """Keyed by the rule and the day: a channel hears of one rule once a day."""
    pause = timedelta(minutes=memory.settings.briefs.minutes_between_warnings)
    if watch.warned_at and now() < watch.warned_at + pause:
        return []
    viewer = channel_viewer(connection, memory.settings, watch.channel_id)
    fresh = (messages.c.id > watch.last_message_id) & (messages.c.said_at > now() - STILL_FRESH)
    here = messages.c.channel_id == watch.channel_id
    return [
        Notice(
            f"warning:{watch.channel_id}:{caution.fact.id}:{now().date()}",
            "warning",
            str(message.id),
            channel_id=watch.channel_id,
            thread=message.thread or message.source_id,
        )
        for message in list_messages(
            connection, viewer, here & fresh & messages.c.window_id.is_not(None), MESSAGES_PER_LOOK
        )
        for caution in cautions_about(connection, memory, viewer, message)[:1]
    ]


def _is_worth_interrupting(caution: Caution) -> bool:
    """One word, as in "all films need captions", is often only mentioned, and not about to be done."""
    needed = prerequisite_in(caution.fact.statement) if caution.clash is Clash.OMITS else None
    return needed is None or len(doings := doings_of(needed.action)) > 1 or RELEASE in doings


def _is_plan(sentence: str) -> bool:
    return bool(_INTENDS.search(sentence)) and not sentence.endswith(("?", "？"))
