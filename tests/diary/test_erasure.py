from dataclasses import replace

import pytest
from sqlalchemy import select

from bot.commands import verdicts
from bot.commands.ask import ask
from memory.access.viewer import find_person
from memory.db.schema import metadata
from memory.diary.erasure import forget_person, purge_channel
from memory.diary.events import Deleted
from memory.entities.names import find_mentions
from memory.facts.requests import CreateFact, UpdateStrength
from memory.facts.vocabulary import Kind, Status
from memory.recall.question import Question

pytestmark = pytest.mark.usefixtures("both_databases")

WORD = "zorblatt"


def delete(team, post):
    team.record(Deleted(post.channel, post.source_id, team.clock))


def edit(team, post):
    team.record(replace(post, text="never mind", edited_at=team.clock))


def forget_author(team, post):
    with team.memory.store.write() as connection:
        forget_person(connection, find_person(connection, post.author))


def purge(team, post):
    channel_id = team.channel_id(post.channel)
    with team.memory.store.write() as connection:
        purge_channel(connection, channel_id)


def everything_stored(team, home):
    with team.memory.store.read() as connection:
        rows = [connection.execute(select(table)).all() for table in metadata.tables.values()]
    return (repr(rows).encode() + b"".join(file.read_bytes() for file in home.rglob("*.*"))).lower()


@pytest.mark.parametrize("erase", [delete, edit, forget_author, purge])
def test_erased_words_are_nowhere_and_do_not_return(team, home, erase):
    post = team.say("bo", f"all invoices go through {WORD} from now on")
    (fact_id,) = team.apply(
        CreateFact(post.text, Kind.DECISION, (team.quote(post),), mentions=find_mentions(post.text))
    )
    team.settle()
    verdicts.archive(team.caller("ana"), f"F{fact_id}", f"we left {WORD}")
    assert WORD in ask(team.caller("ana"), Question("where do invoices go?")).text
    assert WORD.encode() in everything_stored(team, home)

    erase(team, post)
    team.record(post)

    assert WORD.encode() not in everything_stored(team, home)
    assert WORD not in repr(ask(team.caller("ana"), Question("where do invoices go?")))
    assert team.fact(fact_id).status is Status.WITHDRAWN


def test_erasing_a_restatement_only_weakens_the_fact(team):
    fact_id = team.state("we ship on tuesdays")
    alone = team.fact(fact_id)
    again = team.say("cy", "tuesday is release day")
    team.apply(UpdateStrength(fact_id, (team.quote(again),)))
    delete(team, again)
    after = team.fact(fact_id)
    assert (after.status, after.strength, len(after.evidence)) == (Status.ACTIVE, alone.strength, 1)
