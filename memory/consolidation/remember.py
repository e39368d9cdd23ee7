"""Keeps what a person dictates, word for word. It then meets the other facts like any candidate."""

from dataclasses import replace

from sqlalchemy import select

from memory.access.tables import channels, people
from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.consolidation.commit import Consolidation
from memory.consolidation.interface import Candidate, Teammate, Window, WindowMessage
from memory.consolidation.loading import teammates_named_in
from memory.consolidation.proposals import propose
from memory.dates import find_due
from memory.db.columns import now
from memory.diary.notes import OPERATOR, checked_note, write_note
from memory.errors import NotRecordedError, RefusedChangeError
from memory.facts.verdicts import actor_for
from memory.facts.vocabulary import Kind, Quote

UNWRITTEN = 0  # the note's id until the transaction that keeps it


def remember(memory: Memory, viewer: Viewer, channel_id: int, text: str, kind: Kind | None = None) -> int:
    """Returns the new fact, or the one that it repeats."""
    if channel_id not in viewer.channel_ids:
        raise NotRecordedError
    text = checked_note(text)
    with memory.store.read() as connection:
        channel = connection.execute(select(channels).filter_by(id=channel_id)).one()
        person = connection.execute(select(people).filter_by(id=viewer.person_id)).first()
        named = teammates_named_in(connection, channel.workspace_id, text)
    author = Teammate(person.id, person.handle, person.name) if person else Teammate(0, "", OPERATOR.name)
    message = WindowMessage(UNWRITTEN, author, now().astimezone(viewer.timezone), text)
    window = Window(UNWRITTEN, channel_id, channel.name, (message,), (author, *named))
    candidate = _dictated(memory, window, kind)
    (proposal,) = propose([(window, [candidate])])
    extractor = memory.extractor(local_only=channel.is_local_only)
    consolidation = Consolidation(memory, extractor, channel.workspace_id, [proposal])
    with consolidation.transaction() as connection:
        note = write_note(connection, viewer, channel_id, text)
        consolidation.proposals = [replace(proposal, candidate=replace(proposal.candidate, evidence=(note,)))]
        kept = consolidation.apply(connection, actor_for(viewer), {window.id})
        if not kept:
            raise RefusedChangeError("That could not be kept as a fact.")
    return kept[proposal.claim.id]


def _dictated(memory: Memory, window: Window, kind: Kind | None) -> Candidate:
    """The words stay as given. The local model only suggests the kind and the owner."""
    (message,) = window.messages
    (read,) = memory.extractor(local_only=True).extract([window])
    suggested = read[0] if isinstance(read, list) and read else None
    return Candidate(
        statement=message.text,
        kind=kind or (suggested.kind if suggested else Kind.FACT),
        evidence=(Quote(UNWRITTEN, message.text),),
        confidence=1.0,
        owner_id=(suggested.owner_id or None) if suggested else None,
        due=find_due(message.text, message.said_at),
    )
