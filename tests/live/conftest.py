from contextlib import contextmanager

import pytest

from bot.live.bots import start_bots
from memory.db.columns import now
from tests.support.discord_server import DiscordServer
from tests.support.live import Diary
from tests.support.slack_server import SlackServer


@pytest.fixture
def diary(memory):
    return Diary(memory)


@pytest.fixture
def slack_server(monkeypatch):
    with SlackServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
    assert server.violations == []


@pytest.fixture
def running(memory, diary):
    """Runs the bots, from when they have caught up in so many channels."""

    @contextmanager
    def run(channels=3):
        began = now()
        with start_bots(memory) as bots:
            diary.wait_until_caught_up(channels, since=began)
            yield bots

    return run


@pytest.fixture
def slack(slack_server, running):
    with running():
        yield slack_server


@pytest.fixture
def discord_server(monkeypatch):
    with DiscordServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
    assert server.violations == []


@pytest.fixture
def discord(discord_server, running):
    with running():
        yield discord_server
