"""What a new user types first: a decision announced in so many words, alone in its channel."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "We decided to move the billing database to Postgres.",
        "Decision: we will use Postgres for billing.",
        "We have decided to freeze hiring until June.",
        "The team decided that all PRs need two reviews.",
        "Final decision: the offsite is in Lisbon",
        "我们决定把数据库迁移到Postgres。",
    ],
)
def test_a_plain_announcement_is_a_fact(team, text):
    team.say("ana", text)
    team.settle()
    assert len(team.facts()) == 1
