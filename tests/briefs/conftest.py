from datetime import timedelta

import pytest

from memory.db.columns import now


@pytest.fixture
def talk(team):
    """Records a conversation, some days ago, and has the real pipeline read it."""

    def talk(days_ago, *lines, channel="general"):
        team.clock = now() - timedelta(days=days_ago, minutes=len(lines))
        posts = [team.say(*line.split(": ", 1), channel) for line in lines]
        team.settle()
        return posts

    return talk
