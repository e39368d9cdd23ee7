import logging

import pytest
from pydantic import BaseModel

from config.settings import Settings
from memory.bootstrap import Memory
from memory.errors import ModelError
from memory.llm.access import for_model
from memory.llm.client import Prompt
from memory.llm.errors import BadOutputError, UnavailableError, UnreadableError
from memory.llm.ledger import total_usage
from tests.llm.scripts import keep_local
from tests.support.model_server import CutOff, Failure, Hang
from tests.support.servers import free_port

PROMPT = Prompt("answer", "Count the sheep.", "the launch codename is heron")


class Count(BaseModel):
    sheep: int


@pytest.fixture
def llm_with(model, monkeypatch):
    opened = []

    def make(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"TEAMLORE_LLM_{name.upper()}", str(value))
        opened.append(Memory(Settings()))
        return opened[-1].llm

    yield make
    for memory in opened:
        memory.close()


def usage(memory, **only):
    with memory.store.read() as connection:
        return total_usage(connection, **only)


def test_there_is_no_llm_unless_a_model_is_set(memory):
    assert memory.llm is None


@pytest.mark.parametrize(
    "reply", [{"sheep": 3}, 'Sure:\n```json\n{"sheep": 3}\n```', '<think>{"sheep": 2}?</think>\n{"sheep": 3}']
)
def test_a_reply_is_read_into_its_schema(model, memory, reply):
    model.will(reply)
    assert memory.llm.complete(PROMPT, Count) == Count(sheep=3)
    assert '"sheep"' in model.requests[0].instructions


def test_the_ledger_counts_tokens_and_dollars(model, both_databases, memory):
    model.default = {"sheep": 3}
    memory.llm.complete(PROMPT, Count)
    memory.llm.complete(PROMPT, Count)
    spent = usage(memory, purpose="answer")
    assert (spent.calls, spent.unpriced_calls) == (2, 0)
    assert spent.input_tokens == 2 * (len(model.requests[0].text) // 4)
    assert spent.dollars == pytest.approx(spent.input_tokens * 0.15e-6 + spent.output_tokens * 0.6e-6)
    assert usage(memory, purpose="extract").calls == 0


def test_bad_output_is_repaired_once(model, memory):
    model.will({"sheep": "many"}, {"sheep": 3}, "prose", "more prose", {"sheep": 4})
    assert memory.llm.complete(PROMPT, Count).sheep == 3
    assert "sheep: Input should be a valid integer" in model.requests[1].text
    with pytest.raises(BadOutputError, match="no valid JSON"):
        memory.llm.complete(PROMPT, Count)
    assert len(model.requests) == 4


def test_there_is_one_layer_of_retries(model, memory):
    model.will(Failure(429), Failure(503), {"sheep": 1})
    assert memory.llm.complete(PROMPT, Count).sheep == 1
    model.default = Failure(500)
    with pytest.raises(UnavailableError, match="HTTP 500"):
        memory.llm.complete(PROMPT, Count)
    assert len(model.requests) == 3 + 4


def test_a_long_retry_after_is_left_to_the_background(model, memory):
    model.will(Failure(429, retry_after="3600"))
    with pytest.raises(UnavailableError, match="rate limit"):
        memory.llm.complete(PROMPT, Count)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (Failure(401, "Bad key sk-heron"), UnavailableError, "refused the key"),
        (Failure(404, "heron"), UnavailableError, "not found"),
        (Failure(400, "Cannot read: heron"), ModelError, "HTTP 400"),
        (Failure(400, "This model's maximum context length is 8. heron"), UnreadableError, "much text"),
        (CutOff('{"heron'), UnreadableError, "cut off"),
    ],
)
def test_an_error_names_its_cause_and_quotes_nobody(model, memory, caplog, capfd, reply, error, cause):
    caplog.set_level(logging.DEBUG)
    model.will(reply)
    with pytest.raises(error, match=cause) as raised:
        memory.llm.complete(PROMPT, Count)
    assert "heron" not in str(raised.value) + caplog.text + "".join(capfd.readouterr())
    assert len(model.requests) == 1


def test_a_silent_model_times_out(model, llm_with):
    model.default = Hang()
    with pytest.raises(UnavailableError, match="timed out"):
        llm_with(timeout_seconds=0.2, retries=0).complete(PROMPT, Count)


def test_an_absent_server_is_named(llm_with):
    with pytest.raises(UnavailableError, match="could not be reached"):
        llm_with(api_base=f"http://127.0.0.1:{free_port()}/v1", retries=0).write(PROMPT)


def test_ones_own_server_needs_no_key_or_provider(model, llm_with, memory, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    model.will("three")
    assert llm_with(model="acme/home-made", api_key="").write(PROMPT) == "three"
    assert model.requests[0].body["model"] == "acme/home-made"
    assert usage(memory).unpriced_calls == 1


@pytest.mark.parametrize("budget", [{"daily_tokens": 5}, {"daily_dollars": 1e-9}])
def test_a_spent_budget_stops_calls(model, llm_with, budget):
    model.default = "three"
    llm = llm_with(**budget)
    llm.write(PROMPT)
    with pytest.raises(UnavailableError, match="daily budget"):
        llm.write(PROMPT)
    assert len(model.requests) == 1


def test_a_stream_comes_in_pieces_and_is_counted(model, memory):
    model.will(Failure(429), "There are three")
    assert list(memory.llm.stream(PROMPT)) == ["There", " are", " three"]
    assert usage(memory).output_tokens == 4


def test_a_broken_stream_is_an_error(model, memory):
    model.will(CutOff("There are"))
    with pytest.raises(ModelError):
        list(memory.llm.stream(PROMPT))
    assert usage(memory).calls == 1


def test_a_model_is_shown_no_local_only_channel(team):
    keep_local(team, "leads")
    viewer = team.viewer("ana")
    with team.memory.store.read() as connection:
        assert viewer.channel_ids - for_model(connection, viewer).channel_ids == {team.channel_id("leads")}


def test_a_remote_embedder_goes_through_litellm(model, monkeypatch):
    monkeypatch.setenv("TEAMLORE_EMBED_MODEL", "litellm:openai/words")
    monkeypatch.setenv("TEAMLORE_EMBED_API_BASE", model.url)
    memory = Memory(Settings())
    vectors = memory.embed(["red fox", "", *(f"note {n}" for n in range(100)), "fox red"])
    assert vectors.shape == (103, 64)
    assert vectors[0].tolist() == vectors[-1].tolist() != vectors[2].tolist()
    assert len(model.embedding_requests) == 2
    model.embedding_failure = Failure(401)
    with pytest.raises(ModelError, match="refused the key"):
        memory.embed(["red fox"])
    memory.close()
