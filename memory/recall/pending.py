"""Newer messages on a fact's subject that nothing has read yet. They may have reversed it a minute ago."""

import numpy as np
from sqlalchemy import select

from memory.db.columns import among
from memory.diary.reads import Message, get_messages
from memory.diary.tables import WindowState, messages, windows
from memory.facts.reads import Fact
from memory.index.entries import Trait
from memory.index.postings import Rows
from memory.index.resident import Mask
from memory.index.terms import terms_of
from memory.index.word_vectors import word_vectors
from memory.recall.matching import Words
from memory.recall.search import Search

WINDOWS_SEARCHED = 40
SHOWN = 3
ON_THE_SUBJECT = 0.3  # the share of the question's weight, or of the statement's, that a message must match


def find_pending(search: Search, fact: Fact, ranked: list[Message]) -> tuple[Message, ...]:
    """The newest few. `ranked` adds those that a long backlog would hide."""
    since, index = max(item.message.said_at for item in fact.evidence), search.messages.index
    ids = {message.id for message in ranked if message.is_pending} | _lately_unread(search, fact)
    rows = search.messages.rows_of(sorted(ids))
    is_chatter = index.traits[rows] & (Trait.NOISE | Trait.AUTOMATIC).value > 0
    rows = rows[(index.times[rows] > since.timestamp()) & ~is_chatter]
    if not len(rows):
        return ()
    words, stated = Words(index, rows), np.unique(terms_of(fact.statement))
    salience = word_vectors().salience[word_vectors().places_of(stated)]
    has_stated = words.highest((stated[:, None] == words.terms).astype(np.float32))
    is_near = search.probe.weights @ search.probe.match(words).soft ** 2 >= ON_THE_SUBJECT
    is_near |= salience @ has_stated > ON_THE_SUBJECT * salience.sum()
    # "Actually, make it 90" names no subject, but is said in the same conversation.
    is_near |= np.isin(index.windows[rows], [item.message.window_id or -1 for item in fact.evidence])
    is_reply = np.isin(index.windows[rows], index.windows[rows[is_near & _asks(search, rows)]])
    found = get_messages(search.connection, search.viewer, index.ids[rows[is_near | is_reply]].tolist())
    return tuple(sorted(found.values(), key=lambda message: message.said_at)[-SHOWN:])


def _asks(search: Search, rows: Rows) -> Mask:
    return search.messages.index.traits[rows] & Trait.QUESTION.value > 0


def _lately_unread(search: Search, fact: Fact) -> set[int]:
    unread = select(windows.c.id).where(
        windows.c.state.in_([WindowState.PENDING, WindowState.FAILED]), windows.c.last_at > fact.said_at
    )
    newest = unread.where(search.viewer.reads(windows.c.channel_id)).order_by(windows.c.last_at.desc())
    window_ids = search.connection.scalars(newest.limit(WINDOWS_SEARCHED)).all()
    if not window_ids:
        return set()
    return set(
        search.connection.scalars(select(messages.c.id).where(among(messages.c.window_id, window_ids)))
    )
