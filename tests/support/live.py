"""Looks into a running bot's store."""

from sqlalchemy import func, select

from memory.access.tables import channels, people
from memory.capture.tables import coverage, scans
from memory.diary.tables import message_texts, messages
from memory.facts.apply import apply_requests
from memory.facts.requests import CreateFact
from memory.facts.vocabulary import Kind, Quote, fact_label
from tests.support.loopback import eventually
from tests.support.team import MODEL


class Diary:
    def __init__(self, memory):
        self.memory = memory

    def rows(self, query):
        with self.memory.store.read() as connection:
            return connection.execute(query).all()

    def count(self, table):
        return self.rows(select(func.count()).select_from(table))[0][0]

    def texts(self):
        """By source id, oldest first."""
        said = select(messages.c.source_id, message_texts.c.text).join(message_texts)
        return dict(self.rows(said.order_by(messages.c.said_at)))

    def message(self, source_id):
        return next(iter(self.rows(select(messages).filter_by(source_id=str(source_id)))), None)

    def channel(self, external_id):
        return next(iter(self.rows(select(channels).filter_by(external_id=str(external_id)))), None)

    def person(self, external_id):
        return next(iter(self.rows(select(people).filter_by(external_id=str(external_id)))), None)

    def wait_until_caught_up(self, channel_count, since=None):
        planned = select(coverage).where(coverage.c.planned_at > since) if since else select(coverage)
        eventually(lambda: len(self.rows(planned)) >= channel_count and not self.count(scans), 120)

    def make_fact(self, source_id):
        """Whatever a model would think. Returns its label."""
        text = eventually(lambda: self.texts().get(str(source_id)))
        request = CreateFact(text[:500], Kind.DECISION, (Quote(self.message(source_id).id, text[:500]),))
        with self.memory.store.write() as connection:
            return fact_label(apply_requests(connection, MODEL, [request])[0])
