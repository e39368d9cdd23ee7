import pytest
from sqlalchemy import update

from bot.commands.checking import check, rehearse
from bot.commands.recap import recap
from memory.access.tables import channels
from memory.facts.vocabulary import Kind
from memory.index.embedding import embed_pending
from tests.support.model_server import Failure

PLAN = "we move the archive to Ohio"


@pytest.fixture
def ana(model, team):
    team.state("Customer data stays in the EU for 90 days.", kind=Kind.CONSTRAINT)
    team.state("The archive budget is 92k.", channel="leads", kind=Kind.CONSTRAINT)
    with team.memory.store.write() as connection:
        connection.execute(update(channels).filter_by(name="leads").values(is_local_only=True))
    team.state("The archive holds customer data.", kind=Kind.FACT)
    embed_pending(team.memory)
    return team.caller("ana")


def test_a_summary_keeps_only_the_points_that_its_sources_bear_out(model, ana):
    points = [
        ("Data stays 90 days.", ["F1"]),
        ("Data stays 60 days.", ["F1"]),
        ("Cuts.", ["F2"]),
        ("Cats.", []),
    ]
    model.will({"points": [{"text": text, "sources": sources} for text, sources in points]})
    reply = recap(ana, "march 2024")
    assert "In short\nData stays 90 days. F1\nDecisions" in reply.text
    assert "92k" in reply.text
    assert "92k" not in model.seen


@pytest.mark.parametrize("reply", [Failure(401), {"points": [{"text": "Invented.", "sources": ["F99"]}]}])
def test_a_failed_model_is_named_and_the_recap_stands(model, ana, reply):
    model.default = reply
    text = recap(ana, "march 2024").text
    assert "Written without the language model." in text
    assert "stays in the EU" in text
    assert "Invented" not in text


def test_a_model_finds_the_breach_that_words_alone_miss(model, ana):
    model.default = {
        "findings": [
            {"fact": label, "clash": "breaks", "reason": "Ohio is not in the EU."} for label in ("F1", "F2")
        ]
    }
    for found in (check(ana, PLAN).data["cautions"], rehearse(ana, "legal", PLAN).data["objections"]):
        assert [one["fact"]["id"] for one in found if one["clash"] == "breaks"] == ["F1"]
    assert "92k" not in model.seen


def test_a_plan_typed_in_a_local_only_channel_reaches_no_model(model, team, ana):
    check(team.caller("ana", "leads"), PLAN)
    assert model.requests == []
