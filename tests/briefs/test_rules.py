"""How rules, prerequisites and ownership are read from words."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.checking import check, rehearse
from bot.commands.who import who
from memory.briefs.breaches import breach_of
from memory.briefs.ownership import Stake, stakes_in
from memory.briefs.plans import Plan
from memory.briefs.prerequisites import prerequisite_in
from memory.facts.requests import LinkFacts
from memory.facts.vocabulary import Kind, Relation
from memory.index.embedding import embed_pending

THURSDAY = datetime(2024, 3, 7, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("rule", "breaking", "complying"),
    [
        ("No deploys on Fridays.", "we ship tomorrow", "we ship on Monday"),
        ("No deploys on Fridays.", "release on 15 March", "team lunch on Friday"),
        ("Installs happen Monday to Wednesday only.", "install the boiler today", "install it on Tuesday"),
        ("Uploads are capped at 200 MB.", "allow 1 GB uploads", "allow uploads of 50MB"),
        (
            "We're capping the salary at 92k.",
            "offer a salary of $100,000",
            "offer a salary of 90k and 100 days off",
        ),
        ("Keep backups for at least 30 days.", "keep backups for 2 weeks", "keep backups for 2 months"),
        (
            "Never store passwords in the wiki.",
            "store the password in the wiki",
            "we won't store passwords in the wiki",
        ),
        ("Never store passwords in the wiki.", "put passwords on the wiki", "store the menu somewhere"),
        ("Full IBANs never go in logs.", "log the full IBAN", "mask the IBANs in the logs"),
        (
            "The bank rejects any file over 5000 payments.",
            "a file of 8,000 payments",
            "limit it to 9000 users",
        ),
        ("周五禁止上线。", "我们明天发布", "我们下周一发布"),
    ],
)
def test_breaches(rule, breaking, complying):
    assert breach_of(rule, Plan.of(breaking, THURSDAY))
    assert breach_of(rule, Plan.of(complying, THURSDAY)) is None


@pytest.mark.parametrize(
    "rule",
    [
        "A release requires a load test.",
        "A load test must pass before each release.",
        "Before we ship, someone runs the load test.",
        "No deploys without a load test.",
        "We launch only after the load test.",
        "A load test is required for every deployment.",
    ],
)
def test_prerequisites(rule):
    needed = prerequisite_in(rule)
    assert needed.applies_to(Plan.of("we go live on Monday", THURSDAY))
    assert not needed.applies_to(Plan.of("we hire a designer", THURSDAY))
    assert needed.is_in(Plan.of("load test it, then go live", THURSDAY))
    assert not needed.is_in(Plan.of("go live and skip the load test", THURSDAY))


def test_a_waived_step_is_no_prerequisite_and_chinese_is_read_too():
    assert prerequisite_in("A release no longer needs a load test.") is None
    needed = prerequisite_in("上线前必须先做压测。")
    assert needed.applies_to(Plan.of("我们周一发布", THURSDAY))
    assert needed.is_in(Plan.of("做压测，然后发布", THURSDAY))


@pytest.mark.parametrize(
    ("text", "stakes"),
    [
        ("Bo Lindqvist owns the billing service from now on.", [("Bo Lindqvist", "billing service", True)]),
        ("i'm taking over payroll", [("Ana", "payroll", True)]),
        ("Search is maintained by the platform team.", [("the platform team", "Search", True)]),
        ("fyi @bo has already built a PDF exporter", [("bo", "PDF exporter", False)]),
        ("Bo owns billing and Cy owns search", [("Bo", "billing", True), ("Cy", "search", True)]),
        ("支付模块由小李负责", [("小李", "支付模块", True)]),
        ("we keep our own mail server", []),
        ("who owns billing?", []),
        ("Bo no longer owns billing", []),
        ("that made my day", []),
    ],
)
def test_stakes(text, stakes):
    assert list(stakes_in(text, "Ana")) == [Stake(*stake) for stake in stakes]


WORDS = st.sampled_from(
    [
        "no",
        "before",
        "only",
        ",",
        ".",
        "Friday",
        "to",
        "周五",
        "owns",
        "max",
        "5",
        "9k",
        "%",
        "release",
        "requires",
        "才",
        "by",
        "9e999",
    ]
)


@given(*[st.lists(WORDS | st.text(max_size=3), max_size=9).map(" ".join)] * 2)
def test_whatever_is_read_from_a_text_is_in_that_text(rule, plan):
    assert breach_of(rule, Plan.of(f"do {plan}", THURSDAY)) != ""
    assert all(stake.subject in rule for stake in stakes_in(rule, "Ana"))
    assert (needed := prerequisite_in(rule)) is None or needed.step in rule


def test_only_rules_that_still_hold_count_and_steps_are_followed(team):
    old = team.state("No deploys on Fridays.", kind=Kind.CONSTRAINT)
    team.state("Any day is fine for a deploy.", replaces=old, kind=Kind.FACT)
    team.state("A release requires a load test.", kind=Kind.CONSTRAINT)
    team.state("A load test needs a copy of production.", kind=Kind.CONSTRAINT)
    cautions = check(team.caller("cy"), "we ship on Friday").data["cautions"]
    assert [one["detail"] for one in cautions] == ["a load test", "a copy of production"]


def test_a_slip_counts_from_the_first_promise_and_undone_promises_are_named(team):
    def promise(day, **details):
        return team.state("Ship the release.", kind=Kind.COMMITMENT, due=date(2024, 3, day), **details)

    moved = promise(20, replaces=promise(6))
    team.apply(LinkFacts(team.state("It is out."), Relation.FULFILS, moved))
    forgotten = promise(25)
    embed_pending(team.memory)
    record = check(team.caller("cy"), "we release on Monday").data["track_record"]
    assert [case["slip_days"] for case in record["cases"]] == [2]
    assert [fact["id"] for fact in record["overdue"]] == [f"F{forgotten}"]


def test_a_former_owner_is_not_named(team):
    team.state("Cy owns billing.", replaces=team.state("Bo owns billing.", kind=Kind.FACT), kind=Kind.FACT)
    assert [credit["who"] for credit in who(team.caller("ana"), "billing").data["owners"]] == ["Cy"]


def test_a_team_speaks_through_its_channel(team):
    team.state("Never schedule maintenance on Mondays.", channel="support", kind=Kind.CONSTRAINT)
    assert rehearse(team.caller("cy"), "support", "schedule maintenance for Monday").data["objections"]
    assert "Outside its remit" in rehearse(team.caller("cy"), "legal", "schedule maintenance for Monday").text
