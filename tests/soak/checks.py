"""What must hold once the faults are over."""

import re
from collections import Counter

import redis
from sqlalchemy import func, select

from memory.access.tables import channels
from memory.db.schema import metadata
from memory.diary.tables import EventKind, WindowState, diary_events, message_texts, messages, windows
from memory.facts.tables import facts, wordings
from memory.facts.vocabulary import Status
from memory.index.chroma_client import ChromaError
from memory.index.tables import chroma_mirror, index_entries
from tests.soak.traffic import DECISION, MARKER
from tests.support.live import Diary
from workers.drain import measure_backlog


def unfinished(stack, slack, discord):
    """The first thing that has yet to recover, or None."""
    diary = Diary(stack.memory)
    if not slack.is_connected or slack.unacked:
        return "acknowledgements"
    if not discord.is_connected:
        return "Discord"
    if not all(service.is_healthy() for service in stack.services):
        return "health"
    if _stored(diary) != slack.history() | discord.history():
        return "messages"
    if diary.rows(select(windows.c.id).where(windows.c.state.in_([WindowState.PENDING, WindowState.FAILED]))):
        return "facts"
    if measure_backlog(stack.memory).unembedded:
        return "vectors"
    return None if _chroma_agrees(stack.memory) else "Chroma"


def find_problems(stack, slack, discord, erased_markers):
    diary = Diary(stack.memory)
    stored, history = _stored(diary), slack.history() | discord.history()
    if wrong := stored.items() ^ history.items():
        yield f"{len(wrong)} messages are lost, stale or extra, such as {min(wrong)}"
    posted = select(diary_events.c.channel_id, diary_events.c.source_id).filter_by(kind=EventKind.POSTED)
    if doubled := [key for key, times in Counter(diary.rows(posted)).items() if times > 1]:
        yield f"{len(doubled)} messages were recorded twice"
    statements = select(wordings.c.text).join(facts, facts.c.statement_id == wordings.c.id)
    found = Counter(
        text.rstrip(".") for (text,) in diary.rows(statements.where(facts.c.status != Status.WITHDRAWN))
    )
    decided = Counter(filter(DECISION.fullmatch, history.values()))
    if found != decided:
        yield f"facts missing: {list(decided - found)[:5]}; doubled or left over: {list(found - decided)[:5]}"
    if (verified := stack.run("verify")).returncode:
        yield f"verify failed: {verified.stdout[:500]}{verified.stderr}"
    yield from _leaks(stack, erased_markers)
    if "crashed" in stack.logs():
        yield "a thread or a process crashed"
    yield from slack.violations + discord.violations


def _stored(diary):
    said = select(channels.c.external_id, messages.c.source_id, message_texts.c.text)
    rows = diary.rows(said.select_from(messages.join(message_texts).join(channels)))
    return {(channel, source_id): text for channel, source_id, text in rows}


def _chroma_agrees(memory):
    with memory.store.read() as connection:
        collection = connection.scalar(select(chroma_mirror.c.collection_id))
        vectors = connection.scalar(select(func.count(index_entries.c.vector)))
        if not collection or memory.chroma.lag(connection):
            return False
    try:
        return memory.chroma.client.count(collection) == vectors
    except ChromaError:
        return False


def _leaks(stack, erased_markers):
    diary = Diary(stack.memory)
    for table in metadata.tables.values():
        if erased_markers.intersection(MARKER.findall(repr(diary.rows(select(table))).lower().encode())):
            yield f"erased words remain in {table.name}"
    with redis.Redis.from_url(stack.redis.url) as broker:
        broker.save()
    # Chroma's files, Redis's dump, the data folder and the logs may hold no message's words at all.
    files = [path for path in stack.folder.rglob("*") if path.is_file()]
    for path in [*files, stack.postgres.folder / "log"]:
        if re.search(rb"(?:of|the) zq\d+x|xoxb-|xapp-|discord-token", path.read_bytes()):
            yield f"{path.name} holds words or secrets"
