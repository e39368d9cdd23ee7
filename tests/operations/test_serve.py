import os

import pytest

from tests.support.live import Diary
from tests.support.servers import wait_until
from tests.support.slack_server import SlackServer
from tests.support.stack import Service


@pytest.fixture
def serve(tmp_path):
    started = []

    def start(environment):
        service = Service(["serve"], tmp_path / "serve.log", os.environ | environment)
        started.append(service)
        service.wait_until(service.is_healthy)
        return service

    yield start
    for service in started:
        service.kill()


def test_without_a_bot_it_says_so_does_the_work_and_stops_cleanly(serve, team):
    service = serve({})
    team.say("bo", "Decision: we will keep audit logs for 90 days from now on.")
    wait_until(
        lambda: service.metric("teamlore_windows_pending") == service.metric("teamlore_unembedded") == 0
    )
    assert service.metric("teamlore_job_items_total", task="embed") >= 1
    assert service.get("/").status_code == 404
    assert service.terminate() == 0
    assert "No bot is set up" in service.log.read_text()


def test_after_a_restore_it_fetches_what_was_said_since_the_backup(serve, memory, cli):
    with SlackServer() as slack:
        service, diary = serve(slack.environment), Diary(memory)
        slack.say("UBO", "Before the backup")
        diary.wait_until_caught_up(3)
        cli("backup", "saved")
        slack.say("UBO", "After the backup")
        assert cli("restore-backup", "saved", "--yes").exit_code == 0
        wait_until(lambda: list(diary.texts().values()) == ["Before the backup", "After the backup"])
        assert service.terminate() == 0


@pytest.mark.parametrize("command", ["worker", "beat"])
def test_the_stacks_commands_need_redis(cli, command):
    assert "Set TEAMLORE_REDIS_URL" in cli(command).stderr
