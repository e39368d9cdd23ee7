"""A small Slack workspace to act in."""

from datetime import UTC, datetime, timedelta
from itertools import count

from sqlalchemy import select

from bot.commands.caller import Caller
from memory.access.tables import channels
from memory.access.viewer import find_person, operator_viewer, person_viewer
from memory.diary.events import ChannelInfo, Origin, PersonInfo, Platform, Posted, Visibility, WorkspaceInfo
from memory.diary.record import record
from memory.diary.tables import messages
from memory.facts.apply import apply_requests
from memory.facts.reads import get_fact, list_facts
from memory.facts.requests import Actor, ActorKind, CreateFact, LinkFacts
from memory.facts.vocabulary import Kind, Quote, Relation
from workers.drain import drain

START = datetime(2024, 3, 5, 9, tzinfo=UTC)  # a Tuesday
MODEL = Actor(ActorKind.MODEL, name="test")
PEOPLE = [
    PersonInfo("ana", "ana", "Ana Ruiz", is_admin=True),
    PersonInfo("bo", "bo", "Bo Lindqvist"),
    PersonInfo("cy", "cy", "Cy Okafor"),
    PersonInfo("gus", "gus", "Gus Guest", is_guest=True),
    PersonInfo("ci", "ci", "CI", is_bot=True),
]
CHANNELS = [
    ChannelInfo("general", "general", Visibility.WORKSPACE, frozenset({"ana", "bo", "cy"})),
    ChannelInfo("support", "support", Visibility.WORKSPACE, frozenset({"bo", "gus"})),
    ChannelInfo("leads", "leads", Visibility.MEMBERS, frozenset({"ana", "bo"})),
]


class Team:
    """Ana is an admin, Cy cannot read #leads, and Gus is a guest in #support."""

    def __init__(self, memory, external_id="T1"):
        self.memory = memory
        self.workspace = WorkspaceInfo(Platform.SLACK, external_id)
        self.clock = START
        self._ids = count(1)
        self.record(*PEOPLE, *CHANNELS)

    def record(self, *events, origin=Origin.EXPORT):
        with self.memory.store.write() as connection:
            return record(connection, self.workspace, events, origin)

    def later(self, **delay):
        self.clock += timedelta(**delay)

    def say(self, author, text, channel="general", **details):
        self.later(minutes=1)
        source_id = f"{self.workspace.external_id}.{next(self._ids)}"
        post = Posted(channel, source_id, author, details.pop("said_at", self.clock), text, **details)
        self.record(post)
        return post

    def settle(self):
        """Runs the real pipeline over everything that waits."""
        assert drain(self.memory) == []

    def state(self, text, author="bo", channel="general", replaces=None, kind=Kind.DECISION, **details):
        """Says something a day later and makes it a fact, whatever a model would think. Returns its id."""
        self.later(days=1)
        quote = self.quote(self.say(author, text, channel))
        links = [LinkFacts(-1, Relation.REPLACES, replaces)] if replaces else []
        return self.apply(CreateFact(text, kind, (quote,), alias=-1, **details), *links)[0]

    def apply(self, *requests, actor=MODEL):
        with self.memory.store.write() as connection:
            return apply_requests(connection, actor, requests)

    def quote(self, post, text=None):
        return Quote(
            self.scalar(select(messages.c.id).filter_by(source_id=post.source_id)), text or post.text
        )

    def scalar(self, query):
        with self.memory.store.read() as connection:
            return connection.scalar(query)

    def channel_id(self, name):
        return self.scalar(select(channels.c.id).filter_by(external_id=name))

    def viewer(self, person=None):
        with self.memory.store.read() as connection:
            if person is None:
                return operator_viewer(connection, self.memory.settings)
            return person_viewer(connection, self.memory.settings, find_person(connection, person))

    def caller(self, person=None, channel="general"):
        return Caller(self.memory, self.viewer(person), self.channel_id(channel))

    def fact(self, fact_id, person=None):
        viewer = self.viewer(person)
        with self.memory.store.read() as connection:
            return get_fact(connection, viewer, fact_id)

    def facts(self, person=None):
        viewer = self.viewer(person)
        with self.memory.store.read() as connection:
            return list_facts(connection, viewer)
