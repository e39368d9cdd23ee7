"""Recode, Screen, Rank, Refine."""

import numpy as np
from sqlalchemy import Connection, select

from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.db.columns import among
from memory.diary.reads import get_messages
from memory.errors import BadInputError
from memory.facts.reads import get_facts
from memory.facts.tables import fact_source_links
from memory.facts.vocabulary import Role, Status
from memory.index.bm25 import Bm25, best
from memory.index.embedder import Vectors
from memory.index.resident import ResidentIndex
from memory.index.terms import terms_of
from memory.recall.question import MAX_QUESTION_CHARS, Hit, Question, Recollection

MIN_SCORE = 0.5


def recall(memory: Memory, viewer: Viewer, question: Question) -> Recollection:
    if not question.text.strip():
        raise BadInputError("Ask a question.")
    if len(question.text) > MAX_QUESTION_CHARS:
        raise BadInputError(f"A question has at most {MAX_QUESTION_CHARS:,} characters.")
    vector = memory.embed([question.text])[0]
    with memory.store.read() as connection:
        fact_scores = _rank(connection, memory.fact_index, viewer, question, vector)
        message_scores = _rank(connection, memory.message_index, viewer, question, vector)
        good = [fact_id for fact_id, score in fact_scores.items() if score >= MIN_SCORE]
        heads = [f.standing.head for f in get_facts(connection, viewer, good, question.as_of).values()]
        facts = list(get_facts(connection, viewer, filter(None, heads), question.as_of).values())[:3]
        replaced = get_facts(connection, viewer, facts[0].standing.replaces if facts else ())
        disputes = get_facts(connection, viewer, facts[0].standing.disputes if facts else ())
        citing = select(fact_source_links.c.fact_id).where(
            among(fact_source_links.c.message_id, message_scores)
        )
        cited = get_facts(connection, viewer, set(connection.scalars(citing)), question.as_of).values()
        false = {
            e.message.id
            for f in cited
            if f.status is Status.INVALIDATED and not f.is_misread
            for e in f.evidence
        }
        old = {
            e.message.id
            for f in cited
            if f.status is Status.ARCHIVED
            for e in f.evidence
            if e.role is not Role.SUPPORTS
        }
        messages = get_messages(connection, viewer, message_scores.keys() - false)
    hits = [Hit(messages[id_], id_ in old) for id_ in message_scores if id_ in messages][:10]
    is_quotable = not facts and hits and message_scores[hits[0].message.id] >= MIN_SCORE + 0.2
    return Recollection(
        tuple(facts),
        tuple(replaced.values()),
        tuple(disputes.values()),
        hits[0] if is_quotable else None,
        (),
        tuple(hits),
        (),
    )


def _rank(
    connection: Connection, resident: ResidentIndex, viewer: Viewer, question: Question, vector: Vectors
) -> dict[int, float]:
    with resident.current(connection) as index:
        mask = index.within(viewer.channel_ids)
        if question.as_of:
            mask &= index.times[: index.size] <= question.as_of.timestamp()
        bm25, rows = Bm25(index, mask), np.flatnonzero(mask)
        matches = [bm25.match(term) for term in set(terms_of(question.text).tolist())]
        scores = index.cosines(vector) + 0.5 * bm25.scores(matches) / (sum(m.rarity for m in matches) or 1)
        return {int(index.ids[row]): float(scores[row]) for row in rows[best(scores[rows], 20)]}
