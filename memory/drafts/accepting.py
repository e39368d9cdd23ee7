"""Sends a section down the write path, as a thread of its author's messages in the audience's channel."""

import time
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, select, update

from memory.access.tables import channels
from memory.bootstrap import Memory
from memory.consolidation.pipeline import consolidate_next
from memory.db.columns import among
from memory.diary.erasure import erase_messages
from memory.diary.notes import notes_channel, write_notes
from memory.diary.tables import EventKind, WindowState, message_texts, messages, windows
from memory.diary.windows import Urgency, reopen_where
from memory.drafts.edits import require_version
from memory.drafts.passages import passages_of
from memory.drafts.reads import Desk, Section
from memory.drafts.tables import draft_sections
from memory.errors import ModelError, NotAllowedError
from memory.facts.tables import fact_source_links

LONGEST_WAIT_SECONDS = 180
SECONDS_BETWEEN_LOOKS = 0.2


def accept_section(connection: Connection, desk: Desk, seen_version: int) -> None:
    """Accepting again adds the new sentences, and erases those that are gone, as an edit in chat would."""
    require_version(desk, seen_version)
    section, channel_id = desk.section, _destination(connection, desk)
    # A sentence that cites a fact came from the memory, and must not return to it as evidence.
    sentences = dict.fromkeys(one.text.strip() for one in passages_of(section.text) if not one.cites)
    earlier = select(messages.c.id, message_texts.c.text).join(message_texts).where(_written_from(section))
    written = connection.execute(earlier).all()
    if gone := [message.id for message in written if message.text not in sentences]:
        erase_messages(connection, among(messages.c.id, gone), EventKind.DELETED)
    known = {message.text for message in written}
    if new := [sentence for sentence in sentences if sentence not in known]:
        write_notes(connection, desk.audience.person_id, channel_id, new, section.thread)
    reopen_where(connection, _windows_of([section]) & (windows.c.state == WindowState.FAILED), Urgency())
    accepted = {"accepted_version": section.version, "accepted_into": channel_id}
    connection.execute(update(draft_sections).filter_by(id=section.id).values(accepted))


def wait_until_read(memory: Memory, sections: Sequence[Section]) -> None:
    """Reads whatever was accepted, unless a worker got there first. A failure shows on its section."""
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    theirs = _windows_of(sections)
    while True:
        with memory.store.read() as connection:
            if not connection.scalar(
                select(windows.c.id).where(theirs, windows.c.state == WindowState.PENDING)
            ):
                return
        if time.monotonic() > deadline:
            raise ModelError("An accepted section is still being read for facts. Try again shortly.")
        if not consolidate_next(memory, which=theirs).claimed:
            time.sleep(SECONDS_BETWEEN_LOOKS)


def unread_sections(connection: Connection, sections: Sequence[Section]) -> dict[str, str | None]:
    """By thread: the error of each that failed, and None for each that waits."""
    unread = windows.c.state.in_([WindowState.PENDING, WindowState.FAILED])
    rows = connection.execute(select(windows.c.thread, windows.c.error).where(_windows_of(sections), unread))
    return {row.thread: row.error for row in rows}


def facts_learnt_from(connection: Connection, section: Section) -> Sequence[int]:
    resting = select(fact_source_links.c.fact_id).join(messages).where(_written_from(section))
    return connection.scalars(resting.distinct().order_by(fact_source_links.c.fact_id)).all()


def _destination(connection: Connection, desk: Desk) -> int:
    if desk.draft.channel_id is None and not desk.audience.is_operator:
        raise NotAllowedError("Only a draft for a channel can be accepted: a fact belongs to a channel.")
    channel_id = desk.draft.channel_id or notes_channel(connection)
    if connection.scalar(select(channels.c.is_paused).filter_by(id=channel_id)):
        raise NotAllowedError("Recording is paused in this draft's channel.")
    return channel_id


def _windows_of(sections: Sequence[Section]) -> ColumnElement[bool]:
    channel_ids = {section.accepted_into for section in sections if section.accepted_into}
    return among(windows.c.channel_id, channel_ids) & windows.c.thread.in_([one.thread for one in sections])


def _written_from(section: Section) -> ColumnElement[bool]:
    return messages.c.window_id.in_(select(windows.c.id).where(_windows_of([section])))
