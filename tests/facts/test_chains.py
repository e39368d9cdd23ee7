from collections import defaultdict

import pytest

from bot.commands import verdicts
from memory.diary.events import Deleted
from memory.errors import RefusedChangeError
from memory.facts.chains import Chains
from memory.facts.requests import LinkFacts
from memory.facts.vocabulary import Relation, Status

pytestmark = pytest.mark.usefixtures("both_databases")


@pytest.fixture
def chain(team):
    thirty = team.state("retention is 30 days")
    sixty = team.state("retention is 60 days", replaces=thirty)
    return thirty, sixty, team.state("retention is 90 days", replaces=sixty)


def active(team, person=None):
    return [fact.statement for fact in team.facts(person) if fact.status is Status.ACTIVE]


def test_only_the_end_of_a_chain_is_active(team, chain):
    thirty, sixty, ninety = chain
    assert active(team) == ["retention is 90 days"]
    assert (team.fact(thirty).standing.replaced_by, team.fact(thirty).standing.head) == (sixty, ninety)
    assert team.fact(ninety).standing.replaces == (sixty, thirty)


def test_invalidating_the_middle_changes_nothing(team, chain):
    verdicts.invalidate(team.caller("ana"), f"F{chain[1]}", "never agreed")
    assert active(team) == ["retention is 90 days"]
    assert team.fact(chain[0]).standing.replaced_by == chain[2]


def test_invalidating_the_head_brings_back_the_one_before_until_restored(team, chain):
    verdicts.invalidate(team.caller("ana"), f"F{chain[2]}", "never agreed")
    assert active(team) == ["retention is 60 days"]
    assert not team.fact(chain[1]).standing.is_unconfirmed
    verdicts.restore(team.caller("ana"), f"F{chain[2]}")
    assert active(team) == ["retention is 90 days"]


def test_a_head_that_returns_through_a_deletion_is_unconfirmed(team, chain):
    team.record(Deleted("general", team.fact(chain[2]).evidence[0].message.source_id, team.clock))
    assert active(team) == ["retention is 60 days"]
    assert team.fact(chain[1]).standing.is_unconfirmed
    assert (team.fact(chain[2]).status, team.fact(chain[2]).statement) == (Status.WITHDRAWN, "")


def test_an_older_fact_cannot_replace_a_newer_one(team, chain):
    with pytest.raises(RefusedChangeError, match="said before"):
        team.apply(LinkFacts(chain[0], Relation.REPLACES, chain[2]))


def test_a_replacement_in_a_private_channel_holds_only_for_its_readers(team):
    public = team.state("the offsite is in Porto")
    team.state("the offsite moves to Lyon", channel="leads", replaces=public)
    assert active(team, "bo") == ["the offsite moves to Lyon"]
    assert active(team, "cy") == ["the offsite is in Porto"]
    assert team.fact(public, "cy").standing.replaced_by is None


def test_restatements_fold_into_one_fact_for_those_who_read_both(team):
    first, again = team.state("standup is at ten"), team.state("we meet daily at ten", channel="leads")
    team.apply(LinkFacts(again, Relation.SAME_AS, first))
    assert [len(fact.evidence) for fact in team.facts("bo")] == [2]
    assert [len(fact.evidence) for fact in team.facts("cy")] == [1]


def test_correcting_an_outdated_fact_overturns_nothing_later(team, chain):
    corrected = verdicts.correct(team.caller("ana"), f"F{chain[1]}", "retention is 45 days").data
    assert (corrected["status"], corrected["replaced_by"]) == ("archived", f"F{chain[2]}")
    assert team.fact(chain[1]).status is Status.INVALIDATED
    assert active(team) == ["retention is 90 days"]


def test_a_standing_takes_steps_in_proportion_to_the_chain(team):
    class Counting(defaultdict):
        steps = 0

        def __getitem__(self, key):
            self.steps += 1
            return super().__getitem__(key)

    last = None
    for days in range(30):
        last = team.state(f"retention is {days} days", replaces=last)
    with team.memory.store.read() as connection:
        chains = Chains(connection, team.viewer().channel_ids, [last])
    chains._sources = Counting(set, chains._sources)
    assert chains.standing(1).head == last
    assert chains._sources.steps < 3 * 30
