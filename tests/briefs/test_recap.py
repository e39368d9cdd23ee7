import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from bot.commands.recap import more, recap
from bot.commands.verdicts import invalidate
from bot.discord import embeds
from bot.slack import blocks
from memory.access.tables import channels
from memory.briefs import recap as gathering
from memory.db.columns import now
from memory.diary.events import Deleted, PersonInfo
from memory.errors import BadInputError, NotFoundError
from memory.facts.requests import LinkFacts, UpdateStrength
from memory.facts.vocabulary import Kind, Relation

MARCH = "march 2024"


def headings(reply):
    return [line.text for line in reply.blocks if line.shape.name == "HEADING"]


def statements(facts):
    return [fact["statement"] for fact in facts]


def test_it_leads_with_what_concerns_me_and_ends_with_what_it_missed(both_databases, team):
    old = team.state("Retention is 30 days.")
    team.state("Retention is 90 days.", replaces=old)
    team.state("Cy will rotate the keys.", kind=Kind.COMMITMENT, owner_id=team.viewer("cy").person_id)
    team.state("Ana will book the venue.", kind=Kind.COMMITMENT, owner_id=team.viewer("ana").person_id)
    team.later(days=1)
    team.say("ana", "who is renewing the wildcard certificate?")

    reply = recap(team.caller("cy"), MARCH)

    assert headings(reply) == ["For you", "Decisions", "Actions", "Open questions"]
    assert reply.text.count("rotate the keys") == 1
    assert "Replaces F1 Retention is 30 days." in reply.text
    assert statements(reply.data["decisions"]) == ["Retention is 90 days."]
    assert reply.blocks[-1].text == "Not covered: 5 messages not yet read for facts."


def test_a_decision_overturned_since_comes_with_what_holds_now(team):
    old = team.state("Retention is 30 days.")
    team.later(days=40)
    team.state("Retention is 90 days.", replaces=old)
    text = recap(team.caller("cy"), MARCH).text
    assert "replaced by F2" in text
    assert "Now F2 Retention is 90 days." in text


def test_an_old_fact_is_news_when_said_again_or_reported_done(team):
    rule = team.state("Deploys need two approvals.")
    promise = team.state("Bo will send the audit pack.", kind=Kind.COMMITMENT)
    team.later(days=40)
    team.apply(UpdateStrength(rule, (team.quote(team.say("ana", "still two approvals")),)))
    team.apply(LinkFacts(team.state("The audit pack is sent."), Relation.FULFILS, promise))
    text = recap(team.caller("cy"), "april 2024").text
    assert "said again" in text
    assert "done 17 Apr 2024" in text


def test_hidden_false_and_deleted_words_stay_out(team):
    team.state("The salary cap is 92k.", channel="leads")
    wrong = team.state("The office closes in June.")
    for line in ("so the office lease ends", "office furniture goes to storage", "and the office plants"):
        team.say("ana", line)
    invalidate(team.caller("ana"), f"F{wrong}", "Never decided.")
    deleted = team.state("We are buying Initech.")
    team.record(Deleted("general", team.fact(deleted).evidence[0].message.source_id, now()))

    assert "92k" in recap(team.caller("ana"), MARCH).text
    shown = json.dumps(recap(team.caller("cy"), MARCH).data)
    assert "office" in shown
    assert not any(word in shown for word in ("92k", "leads", "June", "Initech"))
    for name in ("#leads", "#nowhere"):
        with pytest.raises(NotFoundError, match=f"There is no channel called {name}"):
            recap(team.caller("cy"), name)
    assert "92k" not in more(team.caller("cy"), "0", f"0:{10**16 - 1}:{team.channel_id('leads')}").text


def test_a_quiet_period_takes_one_line(team, talk):
    assert recap(team.caller("cy"), f"#general {MARCH}").text == (
        "Nothing was said in #general from 1 Mar 2024 to 31 Mar 2024."
    )
    talk(1, "ana: morning all", "bo: hi")
    (line,) = recap(team.caller("cy")).blocks
    assert line.text.startswith("Nothing to report from 2 messages in #general since")


def test_by_default_it_starts_where_i_left_off(both_databases, team):
    team.clock = now() - timedelta(days=10)
    team.state("Too old to matter.")
    team.later(days=3)
    team.state("Before Cy spoke.")
    team.say("cy", "back on monday")
    team.state("After Cy spoke.")
    team.state("In another channel.", channel="support")

    assert statements(recap(team.caller("cy")).data["decisions"]) == ["After Cy spoke."]
    assert recap(team.caller("cy")).data["messages"] == 0
    assert len(recap(team.caller("ana")).data["decisions"]) == 2
    assert len(recap(team.caller("cy"), "all").data["decisions"]) == 3


def test_each_page_fits_one_message_and_together_they_hold_everything(team):
    for number in range(45):
        team.later(days=-1)
        team.state(
            f"Rule {number}: " + "a long decision " * 20, kind=Kind.DECISION if number else Kind.COMMITMENT
        )
    pages = [recap(team.caller("cy"), MARCH)]
    while buttons := [button for line in pages[-1].blocks for button in line.buttons]:
        assert len(buttons[0].argument) < 60
        pages.append(more(team.caller("cy"), *buttons[0].argument.split()))

    assert len(pages) > 2
    assert "Actions" in headings(pages[0])
    assert all(
        embeds.fitting(page.blocks) == blocks.fitting(page.blocks) == len(page.blocks) for page in pages
    )
    listed = [line.spans[0].text for page in pages for line in page.blocks if line.text.startswith("F")]
    assert sorted(listed) == sorted(f"F{number}" for number in range(1, 46))


def test_it_says_what_lies_past_its_limits(team, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_MESSAGES", 2)
    monkeypatch.setattr(gathering, "MAX_FACTS", 2)
    for number in range(3):
        team.state(f"Decision {number}.")
    with team.memory.store.write() as connection:
        connection.execute(update(channels).where(channels.c.name != "general").values(is_paused=True))
    data = recap(team.caller("cy"), MARCH).data
    assert sorted(statements(data["decisions"])) == ["Decision 1.", "Decision 2."]
    assert data["not_covered"][1:] == [
        "the oldest 1 fact (ask for a shorter period)",
        "questions, names and topics in the oldest 1 message",
        "#support, where recording is paused",
    ]


@pytest.mark.parametrize(
    ("answer", "is_open"),
    [
        (None, True),
        (("ana", "the old one expires soon"), True),
        (("bo", "no idea, sorry"), True),
        (("bo", "that would be Cy"), False),
    ],
)
def test_a_question_is_open_until_someone_else_answers(team, answer, is_open):
    team.say("ana", "who is renewing the wildcard certificate?")
    if answer:
        team.say(*answer)
    assert bool(recap(team.caller("cy"), MARCH).data["open_questions"]) == is_open


def test_a_late_answer_closes_a_question(team):
    threaded = team.say("ana", "who is renewing the wildcard certificate?")
    team.later(hours=2)
    plain = team.say("ana", "which region hosts the backups?")
    assert len(recap(team.caller("cy"), MARCH).data["open_questions"]) == 2
    team.later(days=40)
    team.say("bo", "that would be Cy", thread=threaded.source_id)
    team.say("bo", "Frankfurt", reply_to=plain.source_id)
    assert recap(team.caller("cy"), MARCH).data["open_questions"] == []


def test_a_name_that_is_an_everyday_word_needs_an_at_sign(team):
    team.record(PersonInfo("will", "will", "Will Adeyemi"))
    team.say("ana", "the build will be slow")
    team.later(hours=2)
    team.say("ana", "@will please look at the build")
    (concern,) = recap(team.caller("will"), MARCH).data["for_you"]
    assert concern["message"]["text"].startswith("@will")


def test_any_request_gets_a_recap_or_a_plain_refusal(team):
    team.state("Retention is 30 days.")
    caller = team.caller("cy")
    words = st.sampled_from(
        ["since", "before", "#general", "monday", "999d", "2024-02-31", "上周", ":", "9" * 30]
    )

    @given(st.lists(words | st.text(max_size=5), max_size=4).map(" ".join))
    def ask(text):
        for run in (lambda: recap(caller, text), lambda: more(caller, text, text)):
            try:
                assert run().blocks
            except (BadInputError, NotFoundError) as refusal:
                assert "\n" not in str(refusal)

    ask()


def test_the_terminal_covers_the_latest_week_unless_told_otherwise(team, cli):
    team.state("Retention is 30 days.")
    team.later(days=20)
    team.state("Invoices go out monthly.")
    team.state("Tickets close after a week.", channel="support")

    def decided(*options):
        return set(statements(json.loads(cli("recap", "--json", *options).stdout)["decisions"]))

    assert decided() == {"Invoices go out monthly.", "Tickets close after a week."}
    assert decided("--as", "gus") == {"Tickets close after a week."}
    assert len(decided("--channel", "general", "--since", "2024-03-01")) == 2
    refused = cli("recap", "--since", "whenever")
    assert refused.exit_code == 1
    assert "is not a time" in refused.stderr
