"""Each assistant from raw chat, through the real local model, with a case in which it must stay silent."""

import json

import pytest

from bot.commands.checking import check, rehearse
from bot.commands.following import follow, todo
from bot.commands.recap import recap
from bot.commands.who import who
from memory.errors import BadInputError

CARD_RULE = ("ana: card numbers must never be written to the logs, in any environment", "bo: noted")
LOGGING = "log the card numbers to debug checkout"


def clashes(cautions):
    return [(one["clash"], one["fact"]["evidence"][0]["text"]) for one in cautions]


def test_absent_attendee(team, talk):
    talk(20, "cy: i own the invoicing service from now on", "ana: agreed")
    talk(15, "bo: fyi the invoicing service reads the orders table", "ana: good to know")
    talk(
        3,
        "ana: how do we fix the slow writes?",
        "bo: we'll shard the orders table by customer id",
        "ana: agreed",
    )
    talk(2, "ana: which font for the logo?", "bo: we'll use Inter for the logo from now on", "ana: agreed")

    (concern,) = recap(team.caller("cy"), "7d").data["for_you"]
    assert "shard" in json.dumps(concern)
    assert concern["reason"].startswith("You own invoicing service, and")
    assert recap(team.caller("ana"), "7d").data["for_you"] == []
    follow(team.caller("ana"), "logos")
    assert [one["reason"] for one in recap(team.caller("ana"), "7d").data["for_you"]] == ["You follow logos"]


def test_todo(team, talk):
    talk(9, "cy: i'll send the accessibility report to the council by tomorrow", "ana: thanks")
    assert todo(team.caller("cy")).text.startswith("Overdue\nF1 ")
    assert todo(team.caller("bo")).text == "No open commitments."
    talk(2, "cy: done, i sent the accessibility report to the council", "ana: thanks")
    assert todo(team.caller("cy")).data == []


def test_risk_mirror(team, talk):
    for days_ago, name, slip in ((60, "iOS", 2), (40, "Android", 5), (20, "web", 5)):
        record = check(team.caller("cy"), "we release tomorrow").data["track_record"]
        assert record["mean_slip_days"] is None
        talk(days_ago, f"bo: i'll ship the {name} release by tomorrow", "ana: great, thanks")
        talk(days_ago - 1 - slip, f"bo: done, the {name} release is shipped", "ana: thanks")

    assert (
        "3 earlier commitments like it slipped 4 days on average"
        in check(team.caller("cy"), "we release tomorrow").text
    )
    for asker, plan in (("cy", "we repaint the kitchen tomorrow"), ("gus", "we release tomorrow")):
        assert "Too few cases to tell" in check(team.caller(asker), plan).text


def test_foresight(team, talk):
    talk(9, *CARD_RULE)
    talk(5, "ana: every release requires a load test first", "bo: agreed")

    def cautions(plan, asker="cy"):
        return clashes(check(team.caller(asker), plan).data["cautions"])

    assert cautions(LOGGING) == [("breaks", CARD_RULE[0].removeprefix("ana: "))]
    assert cautions("we deploy the new search on Monday") == [
        ("omits", "every release requires a load test first")
    ]
    assert cautions("we run a load test, then deploy the new search on Monday") == []
    assert cautions("we order pizza for the offsite") == []
    assert cautions(LOGGING, "gus") == []


def test_capability_map(team, talk):
    talk(30, "bo: i built a PDF exporter for the school reports last year", "ana: good to know")
    talk(20, "ana: Cy owns the PDF export from now on", "cy: yes")
    talk(10, "ana: who owns the CSV import?", "bo: maybe Gus should own the CSV import")

    found = who(team.caller("ana"), "PDF export").data
    assert [credit["who"].split()[0] for credit in found["owners"]] == ["Cy"]
    assert [credit["who"] for credit in found["built"]] == ["Bo Lindqvist"]
    assert who(team.caller("ana"), "CSV import").data["owners"] == []
    assert (
        who(team.caller("gus"), "PDF export").text == "Nothing on record says who built or owns PDF export."
    )


def test_rehearsal(team, talk):
    talk(9, *CARD_RULE)
    assert [
        clash for clash, _ in clashes(rehearse(team.caller("cy"), "security", LOGGING).data["objections"])
    ] == ["breaks"]
    assert rehearse(team.caller("cy"), "design", LOGGING).data["objections"] == []
    assert rehearse(team.caller("cy"), "security", "we order pizza").text.startswith(
        "I found no rule or goal"
    )


@pytest.mark.parametrize("text", ["", "  ", "x" * 3000])
def test_an_empty_or_endless_request_is_refused(team, text):
    caller = team.caller("cy")
    for ask in (check, who, lambda *given: rehearse(*given, "a plan")):
        with pytest.raises(BadInputError):
            ask(caller, text)


def test_the_terminal_has_them_all(team, talk, cli):
    talk(9, *CARD_RULE)
    for expected, *command in (
        ("It would break", "check", LOGGING),
        ("breaks a rule", "rehearse", "security", LOGGING),
        ("Nobody is on record", "who", "card numbers"),
        ("No open commitments", "todo"),
        ("billing", "follow", "billing", "--as", "cy"),
        ("no topics", "unfollow", "billing", "--as", "cy"),
        ("on Mondays at 9:00", "digest", "weekly", "--as", "cy"),
        ("has started", "meeting", "start", "--channel", "general"),
        ("Warnings are on", "warnings", "on", "--channel", "general"),
    ):
        assert expected in cli(*command).stdout


def test_each_appears_in_the_demo(cli):
    shown = cli("demo").stdout
    for words in ("For you", "slipped 3.7 days", "It leaves out", "Already built", "This breaks a rule"):
        assert words in shown
