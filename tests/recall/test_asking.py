import json
import re
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.commands import entities, verdicts
from bot.commands.ask import ask
from memory.db.columns import now
from memory.facts.requests import Actor, ActorKind, CreateFact, InvalidateFact, LinkFacts
from memory.facts.vocabulary import Kind, Mention, Relation
from memory.index.embedding import embed_pending
from memory.recall.funnel import recall
from memory.recall.question import Question
from memory.recall.reader import can_read, read_answers

ADMIN = Actor(ActorKind.PERSON)
RETENTION = "how long is log retention?"


@pytest.fixture(autouse=True)
def other_facts(team):
    team.state("billing runs on Postgres")
    team.state("the offsite is in Lisbon on 12 May", "ana")
    team.state("refunds over $200 need a second approver", "cy", "support")


def asked(team, text, person=None, **details):
    embed_pending(team.memory)
    return recall(team.memory, team.viewer(person), Question(text, **details))


def lead(team, text, person=None, **details):
    found = asked(team, text, person, **details)
    return found.facts[0].id if found.facts else None


def test_the_current_fact_leads_even_where_only_the_old_wording_matches(team):
    old = team.state("log retention is 30 days")
    new = team.state("make that 90 from now on", replaces=old)
    found = asked(team, RETENTION)
    assert (found.facts[0].id, [fact.id for fact in found.replaced]) == (new, [old])
    assert [hit.is_outdated for hit in found.hits if "30 days" in hit.message.text] == [True]
    assert found.hits[0].message.text == "make that 90 from now on"


def test_a_later_fact_on_the_very_same_subject_leads_with_no_link(team):
    team.state("log retention is 30 days")
    team.later(days=20)
    new = team.state("log retention is now 90 days")
    assert lead(team, RETENTION) == new


def test_facts_that_differ_in_one_word_are_told_apart(team):
    staging = team.state("the staging timeout is 30 seconds")
    production = team.state("the production timeout is 10 seconds")
    leads = [lead(team, f"what is the {place} timeout?") for place in ("staging", "production")]
    assert leads == [staging, production]


def test_a_dispute_shows_both_sides_newest_first(team):
    old = team.state("log retention is 30 days")
    new = team.state("we keep them for 45 days", "cy")
    team.apply(LinkFacts(new, Relation.CONFLICTS_WITH, old))
    found = asked(team, RETENTION)
    assert (found.facts[0].id, [fact.id for fact in found.disputes]) == (new, [old])


def test_as_of_gives_what_held_then(team, cli):
    old = team.state("log retention is 30 days")
    day = team.clock.date()
    team.state("log retention is 90 days", replaces=old)
    embed_pending(team.memory)
    reply = cli("ask", RETENTION, "--as-of", day, "--json").stdout
    assert json.loads(reply)["facts"][0]["status"] == "active"
    assert "30 days" in reply and "90 days" not in reply
    assert "not a date" in cli("ask", RETENTION, "--as-of", "whenever").stderr


def test_what_was_never_settled_is_not_found_but_the_nearest_talk_shows(team):
    found = asked(team, "which caterer did we pick for the christmas party?")
    assert not found.found and found.hits


def test_an_open_proposal_is_no_answer(team):
    team.say("cy", "should we get a ping pong table for the office?")
    team.say("bo", "maybe, let me think about it later")
    assert not asked(team, "are we getting a ping pong table?").found


def test_with_no_fact_a_question_and_its_reply_are_quoted(team):
    team.later(days=1)
    team.say("cy", "what's the door code for the bike shed?")
    team.say("bo", "it's 4471")
    team.say("cy", "thanks")
    found = asked(team, "what is the bike shed door code?")
    assert [message.text for message in found.exchange] == [
        "what's the door code for the bike shed?",
        "it's 4471",
    ]


@pytest.mark.parametrize("is_misread", [False, True])
def test_words_ruled_false_serve_only_if_they_were_misread(team, is_misread):
    fact_id = team.state("log retention is 30 days")
    team.apply(InvalidateFact(fact_id, "wrong", is_misread), actor=ADMIN)
    assert ("30 days" in repr(asked(team, RETENTION))) == is_misread


def test_an_archived_fact_is_only_shown_as_outdated(team):
    fact_id = team.state("log retention is 30 days")
    verdicts.archive(team.caller("ana"), f"F{fact_id}", "gone")
    embed_pending(team.memory)
    reply = ask(team.caller("ana"), Question(RETENTION))
    assert not reply.data["found"] and "[outdated] “log retention is 30 days”" in reply.text


def test_a_reversal_that_nothing_has_read_yet_shows_beside_the_fact(team):
    fact_id = team.state("log retention is 30 days")
    team.say("ana", "actually, make it 90")
    team.later(days=1)
    team.say("cy", "the espresso machine is fixed")
    found = asked(team, RETENTION)
    assert (found.facts[0].id, [message.text for message in found.pending]) == (
        fact_id,
        ["actually, make it 90"],
    )


def test_hidden_channels_change_nothing_at_all(team):
    team.state("log retention is 30 days")
    questions = [RETENTION, "what is the retension bonus in #leads", "what did Ana say about the logs?"]

    def replies():
        embed_pending(team.memory)
        return [
            (asked(team, q, "cy").confidence, ask(team.caller("cy"), Question(q)).data) for q in questions
        ]

    before = replies()
    for text in ("log retention is 7 days for Project Heron", "the retension bonus is 5k"):
        team.state(text, "ana", "leads")
    assert replies() == before


def test_someone_with_no_channels_gets_nothing(team):
    found = recall(team.memory, team.viewer().within(frozenset()), Question("what does billing run on?"))
    assert not (found.found or found.hits)


def test_a_named_channel_narrows_the_search(team):
    assert {hit.message.channel for hit in asked(team, "what was said in #support about billing?").hits} == {
        "support"
    }


def test_a_named_speaker_decides_between_like_messages(team):
    for author, text in (("bo", "I prefer the blue logo"), ("cy", "I prefer the green logo")):
        team.later(days=1)
        team.say(author, text)
    for name, colour in (("Bo", "blue"), ("Cy", "green")):
        assert colour in asked(team, f"which logo does {name} prefer?").hits[0].message.text


def test_a_slip_of_the_keys_still_finds_the_fact(team):
    fact_id = team.state("the kubernetes cluster is in Frankfurt")
    assert lead(team, "where is kuberentes?") == fact_id


def test_an_alias_finds_the_fact(team):
    fact_id = team.state("Heron launches on 3 June", mentions=(Mention("Heron"),))
    team.state("Atlas launches on 9 July", mentions=(Mention("Atlas"),))
    team.state("Xylo has a new icon", mentions=(Mention("Xylo"),))
    entities.merge(team.caller("ana"), "Heron", "Xylo")
    assert lead(team, "when does Xylo launch?") == fact_id


def test_a_follow_up_takes_its_subject_from_the_thread(team):
    fact_id = team.state("log retention is 30 days because storage is dear")
    assert lead(team, "why is that?", earlier=(RETENTION,)) == fact_id


def test_a_time_or_a_person_with_no_subject_lists_facts(team):
    team.clock = now() - timedelta(days=2)
    decided = team.state("we ship on Tuesdays")
    team.clock -= timedelta(days=1)
    promised = team.state("Cy will rotate the keys", "cy", kind=Kind.COMMITMENT)
    assert [fact.id for fact in asked(team, "what did we decide in the last 3 days?").facts] == [decided]
    assert [fact.id for fact in asked(team, "what did Cy promise?").facts] == [promised]
    assert not asked(team, "what did we decide about billing in the last 3 days?").found


def test_chinese_is_found_by_its_words(team):
    fact_id = team.state("日志保留 30 天")
    team.state("周二发版")
    assert lead(team, "日志要保留多久？") == fact_id


def test_explain_names_the_four_stages(team, cli):
    stages = json.loads(cli("ask", "billing database", "--explain", "--json").stdout)["stages"]
    assert [stage["name"] for stage in stages] == ["Recode", "Screen", "Rank", "Refine"]
    assert stages[1]["count"] == 6


def test_any_text_gets_an_answer(team):
    pieces = [
        "?",
        "#",
        "@",
        "Bo",
        "billing",
        "last week",
        "said",
        "in 9999",
        "1 May",
        "谁",
        "😀",
        "\0",
        "İ",
        "the",
    ]

    @settings(max_examples=40)
    @given(
        st.lists(st.sampled_from(pieces) | st.text(max_size=8), min_size=1).map(" ".join).filter(str.strip)
    )
    def answers(text):
        assert 0 <= ask(team.caller("cy"), Question(text)).data["confidence"] <= 1

    answers()


def test_the_quotes_under_an_answer_are_in_the_order_said(team):
    said = [
        "the auditors asked for a whole quarter",
        "log retention is 90 days",
        "changing the cleanup job now",
    ]
    reason, decision, assent = (team.quote(team.say("bo", text)) for text in said)
    team.apply(CreateFact(decision.text, Kind.DECISION, (decision, assent, reason)))
    embed_pending(team.memory)
    assert re.findall("“(.*?)”", ask(team.caller(), Question(RETENTION)).text) == said


def test_the_reader_tells_an_answer_from_a_neighbour_that_shares_its_words():
    claims = [["Gift cards expire after two years."], ["Gift cards are printed by Halden Press."]]
    expiry, printer = (
        read_answers(q, claims) for q in ("how long is a gift card valid?", "who makes our gift cards?")
    )
    assert (expiry.argmax(), printer.argmax()) == (0, 1)
    assert read_answers("what is the smallest gift card that we sell?", claims).max() < 0 < expiry.max()


@pytest.mark.parametrize(
    ("said", "question"),
    [
        (
            "Les journaux sont conservés pendant 90 jours.",
            "combien de jours les journaux sont-ils conservés ?",
        ),
        ("Логи хранятся 90 дней.", "сколько хранятся логи?"),
    ],
)
def test_a_language_that_the_reader_lacks_is_answered_without_it(team, said, question):
    fact_id = team.state(said)
    assert (can_read(question), lead(team, question)) == (False, fact_id)
