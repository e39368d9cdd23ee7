from dataclasses import replace

import pytest
from sqlalchemy import update

from bot.commands.ask import ask
from memory.access.tables import channels
from memory.index.embedding import embed_pending
from memory.recall.funnel import recall
from memory.recall.question import Question
from memory.recall.sources import sources_of
from tests.support.model_server import CutOff, Failure

RETENTION = Question("how long is log retention?")


@pytest.fixture
def team(model, team):
    team.state("log retention is 90 days", replaces=team.state("log retention is 30 days"))
    team.state("billing runs on Postgres", channel="leads")
    embed_pending(team.memory)
    return team


def keep_local(team, channel):
    with team.memory.store.write() as connection:
        connection.execute(update(channels).filter_by(name=channel).values(is_local_only=True))


def test_the_answer_streams_by_sentence_and_lists_its_sources(team, model):
    model.will("Logs are kept for 90 days [F2]. It used to be 30 [F1].")
    streamed = []
    reply = ask(replace(team.caller("bo"), on_text=streamed.append), RETENTION)
    assert streamed == ["Logs are kept for 90 days [F2].", " It used to be 30 [F1]."]
    assert reply.blocks[0].text == "".join(streamed)
    assert "F1 log retention is 30 days" in reply.text and "replaced by F2" in reply.text


@pytest.mark.parametrize(
    "written",
    [
        "It is 90 days.",
        "It is 90 days [F99].",
        "It is 120 days [F2].",
        CutOff("It is"),
        Failure(401),
        "a " * 999,
    ],
    ids=["uncited", "unknown source", "invented figure", "cut off", "down", "endless"],
)
def test_a_bad_answer_gives_way_visibly_to_the_plain_one(team, model, written):
    model.will(written)
    streamed = []
    reply = ask(replace(team.caller("bo"), on_text=streamed.append), RETENTION)
    assert reply.text.startswith("log retention is 90 days") and not streamed
    assert "This is the answer without the model." in reply.text


def test_a_vague_question_is_put_another_way(team, model):
    model.will({"question": "what does billing run on?"}, "Postgres [F3].")
    reply = ask(team.caller("bo"), Question("and the whatsit for dosh?"))
    assert reply.data["found"] and reply.text.startswith("Postgres [F3].")


def test_a_rewrite_that_strays_from_the_question_finds_nothing(team, model):
    model.will({"question": "what does billing run on?"}, "NONE")
    assert not ask(team.caller("bo"), Question("who won the raffle?")).data["found"]


def test_local_only_channels_never_reach_the_model(team, model):
    keep_local(team, "leads")
    model.will("90 days [F2].")
    assert ask(team.caller("bo"), RETENTION).text.startswith("90 days [F2].")
    assert "local-only" in ask(team.caller("bo"), Question("what does billing run on?")).text
    ask(team.caller("bo", "leads"), RETENTION)
    assert len(model.requests) == 1 and "Postgres" not in model.seen


def test_a_small_budget_drops_background_first(team):
    found = recall(team.memory, team.viewer(), RETENTION)
    labels = [
        [source.label for source in sources_of(found, team.viewer(), tokens)] for tokens in (1, 90, 999)
    ]
    assert labels == [["F2"], ["F2", "F1"], ["F2", "F1", "M1"]]
