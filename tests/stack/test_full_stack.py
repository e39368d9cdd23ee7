import json

import redis
from sqlalchemy import select

from memory.facts.tables import facts
from tests.llm.scripts import Reader, is_extract
from tests.support.live import Diary
from tests.support.model_server import Failure
from tests.support.servers import wait_until
from tests.support.slack_rules import words_of
from tests.support.slack_server import SlackServer
from tests.support.stack import Stack, compose_services

DECISION = "Decision: we will keep audit logs for 90 days from now on."


def test_from_a_slack_message_to_an_answer_and_its_invalidation(tmp_path, model):
    reader = Reader()
    reader.finds(DECISION)
    model.default = lambda request: reader(request) if is_extract(request) else Failure(400)
    settings = {"TEAMLORE_QUIET_SECONDS": "0", "TEAMLORE_CHROMA_MIN_ROWS": "0", "TEAMLORE_LOG_LEVEL": "debug"}
    with SlackServer() as slack, Stack(tmp_path, slack.environment | model.environment | settings) as stack:
        stack.wait_until_healthy()
        assert stack.passes_health_check(stack.beat)
        diary = Diary(stack.memory)
        # Each worker looked for work as it started. From here on, only calls through Redis move them.
        with redis.Redis.from_url(stack.redis.url) as broker:
            broker.flushall()

        slack.say("UBO", DECISION)
        wait_until(lambda: diary.rows(select(facts)))
        serve = stack.serve
        wait_until(lambda: serve.metric("teamlore_unembedded") == serve.metric("teamlore_chroma_lag") == 0)
        assert serve.metric("teamlore_messages") == 1
        assert sum(w.metric("teamlore_job_items_total", task="consolidate") for w in stack.workers) >= 1

        question = "/recall how long do we keep audit logs?"
        assert "90 days" in words_of(slack.command("UCY", question))
        assert "F1" in words_of(slack.command("UANA", "/lore invalidate F1 never agreed"))
        assert "90 days" not in words_of(slack.command("UCY", question))
        assert json.loads(stack.run("facts", "--all", "--json").stdout)[0]["status"] == "invalidated"
        assert stack.run("verify").returncode == 0

        stack.postgres.stop()
        assert serve.get("/healthz").json() == {"started": True, "store": False, "slack": True}
        assert not stack.passes_health_check(serve)
        assert serve.metric("teamlore_store_up") == 0
        stack.postgres.start()
        stack.wait_until_healthy()

        for service in stack.services:
            service.popen.terminate()
        assert [service.popen.wait(120) for service in stack.services] == [0, 0, 0, 0]
        assert not any(secret in stack.logs() for secret in ("audit logs", "never agreed", "xoxb", "xapp"))
        assert slack.violations == []


def test_compose_publishes_only_the_panel_and_has_no_default_password():
    services = compose_services()
    assert {name: one["ports"] for name, one in services.items() if "ports" in one} == {
        "serve": ["127.0.0.1:8470:8470"]
    }
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?")
    assert all("healthcheck" in one and ("user" in one or "build" in one) for one in services.values())
