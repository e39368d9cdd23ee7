"""Random sequences of requests, verdicts and erasures."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from memory.diary.events import Deleted
from memory.errors import RefusedChangeError
from memory.facts.reads import count_facts, get_facts
from memory.facts.requests import (
    Actor,
    ActorKind,
    ArchiveFact,
    CorrectStatementTypo,
    CreateFact,
    InvalidateFact,
    LinkFacts,
    ReactivateFact,
    UpdateStrength,
)
from memory.facts.vocabulary import Kind, Relation, Status
from memory.verify import find_faults
from tests.support.team import MODEL, START

pytestmark = pytest.mark.usefixtures("both_databases")

STEPS = 120
SPELLINGS = ["retention", "retension", "retenton"]


def random_step(team, chance, posts, meanings):
    actor = chance.choice([MODEL, Actor(ActorKind.PERSON)])
    if len(meanings) < 3 or chance.random() < 0.2:
        days = chance.randrange(1000)
        said_at = START + timedelta(hours=chance.randrange(500))
        posts.append(
            team.say("bo", f"retention is {days} days", chance.choice(["general", "leads"]), said_at=said_at)
        )
        (fact_id,) = team.apply(
            CreateFact(posts[-1].text, chance.choice(list(Kind)), (team.quote(posts[-1]),))
        )
        meanings[fact_id] = days
        return
    one, other, post = chance.choice(list(meanings)), chance.choice(list(meanings)), chance.choice(posts)
    if chance.random() < 0.05:
        team.record(Deleted(post.channel, post.source_id, START))
        return
    days = chance.choice([meanings[one], meanings[other]])
    requests = [
        UpdateStrength(one, (team.quote(post),), chance.choice([None, True, False])),
        ArchiveFact(one),
        InvalidateFact(one, "wrong"),
        ReactivateFact(one),
        LinkFacts(one, Relation.REPLACES, other),
        LinkFacts(other, Relation.REPLACES, one),
        LinkFacts(one, chance.choice(list(Relation)), other, sever=chance.random() < 0.2),
        CorrectStatementTypo(one, f"{chance.choice(SPELLINGS)} is {chance.choice(['', 'not '])}{days} days"),
    ]
    with suppress(RefusedChangeError):
        team.apply(*chance.sample(requests, chance.choice([1, 1, 2])), actor=actor)


@pytest.mark.parametrize("seed", range(4))
def test_the_log_gives_the_facts_and_no_statement_changes_meaning(team, seed):
    chance, posts, meanings = random.Random(seed), [], {}
    viewer = team.viewer()
    for step in range(STEPS):
        random_step(team, chance, posts, meanings)
        if step % 10 < 9:
            continue
        with team.memory.store.read() as connection:
            assert list(find_faults(connection)) == []
            facts = get_facts(connection, viewer, meanings)
            counts = count_facts(connection, viewer)
        assert facts.keys() == meanings.keys()
        assert sum(counts.values()) == len(team.facts())
        for fact in facts.values():
            if fact.status is not Status.WITHDRAWN:
                assert fact.statement in [f"{word} is {meanings[fact.id]} days" for word in SPELLINGS]
            if fact.standing.head:
                assert facts[fact.standing.head].status is Status.ACTIVE
            if fact.status is Status.ACTIVE:
                assert fact.standing.replaced_by is None
    assert len({fact.status for fact in facts.values()}) >= 3
