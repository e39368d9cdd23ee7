import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from config.entities import EntitiesSettings
from memory.consolidation.interface import Teammate, Window, WindowMessage
from memory.consolidation.llm.candidates import candidates_of
from memory.consolidation.llm.excerpts import Excerpt
from memory.consolidation.llm.extract_prompt import Entry
from memory.consolidation.pipeline import consolidate_next
from memory.diary.events import Deleted
from memory.diary.reads import Outcome, count_outcomes
from memory.entities.tables import mentions
from memory.facts.tables import fact_links
from memory.facts.vocabulary import Kind, Relation, Status
from memory.llm.errors import BadOutputError
from tests.llm.scripts import is_extract, keep_local
from tests.support.model_server import CutOff, Failure
from tests.support.team import START, Team
from workers.drain import drain


def statements(team):
    return [fact.statement for fact in team.facts() if fact.status is Status.ACTIVE]


def outcomes(team):
    with team.memory.store.read() as connection:
        return count_outcomes(connection, team.viewer())


def entry(line, quote, statement=None):
    return {"evidence": [{"line": line, "quote": quote}], "kind": "decision", "statement": statement or quote}


def test_a_fact_has_its_quotes_and_names_its_extractor(reader, team, home):
    team.say("cy", "which queue for billing? Kafka or SQS")
    team.say("ana", "the second one, it's  cheaper")
    reader.finds("Billing uses SQS because it is cheaper.", "the second one", "which queue for billing?")
    team.settle()
    [fact] = team.facts()
    assert (fact.statement, fact.author) == ("Billing uses SQS because it is cheaper.", "Ana Ruiz")
    assert [item.quote for item in fact.evidence] == ["the second one", "which queue for billing?"]
    assert re.fullmatch(r"llm-openai/gpt-4o-mini-\w{8}", fact.extractor)
    assert not any(b"private musings" in path.read_bytes() for path in home.iterdir() if path.is_file())


@pytest.mark.parametrize(
    ("said", "statement", "owner", "due", "expected"),
    [
        (
            "I'll send the audit pack by Friday",
            "Ana will send the audit pack by Friday (2031-01-03).",
            "Ana Ruiz",
            "by Friday",
            ("Ana Ruiz", date(2024, 3, 8)),
        ),
        (
            "Bo will rotate the keys on Monday",
            "Bo will rotate the keys on Monday.",
            "@bo",
            "Monday",
            ("Bo Lindqvist", date(2024, 3, 11)),
        ),
        ("审计材料我周五前发", "Ana 周五前发审计材料。", "Ana", "周五前", ("Ana Ruiz", date(2024, 3, 8))),
        (
            "legal will send the audit pack",
            "Legal will send the audit pack.",
            "Zed",
            "tomorrow",
            (None, None),
        ),
    ],
)
def test_a_commitment_has_an_owner_and_is_due_from_when_it_was_said(
    reader, team, said, statement, owner, due, expected
):
    team.say("ana", said)
    reader.finds(statement, said, kind="commitment", owner=owner, due=due)
    team.settle()
    [fact] = team.facts()
    assert (fact.author, fact.owner, fact.due) == ("Ana Ruiz", *expected)
    assert "2031" not in fact.statement


def test_a_change_replaces_and_a_shared_subject_does_not(reader, team):
    for text in ("retention is 30 days", "billing runs on Postgres", "billing deploys on Tuesdays"):
        team.later(days=7)
        team.say("bo", text)
        reader.finds(text)
    team.settle()
    team.later(weeks=3)
    team.say("ana", "make retention 90 days")
    reader.finds("Retention is 90 days.", "make retention 90 days")
    reader.links_up("90 days", "replaces", "30 days")
    team.settle()
    old, *_, new = team.facts()
    assert (old.status, old.standing.replaced_by) == (Status.ARCHIVED, new.id)
    assert statements(team) == ["billing runs on Postgres", "billing deploys on Tuesdays", new.statement]


def test_repeats_disputes_reasons_and_done_notes(reader, team):
    said = {
        "I'll migrate the wiki": "commitment",
        "the wiki host shuts in May": "fact",
        "standup is at nine": "decision",
        "standup starts nine sharp": "decision",
        "standup is at noon": "decision",
        "wiki is migrated": "done",
        "fixed the printer": "done",
        "docs move to Notion": "decision",
    }
    for place, (text, kind) in enumerate(said.items()):
        team.later(days=1)
        team.say("bo" if place % 2 else "ana", text)
        reader.finds(text, kind=kind)
    reader.links_up("nine sharp", "same", "is at nine")
    reader.links_up("is at nine", "conflicts", "at noon")  # the wrong way round
    reader.links_up("is migrated", "fulfils", "I'll migrate")
    reader.links_up("Notion", "because_of", "host shuts")
    reader.links_up("Notion", "fulfils", "I'll migrate")  # would fold a real fact away
    team.settle()
    promise, reason, nine, noon, docs = team.facts()
    assert promise.completion.quote == "wiki is migrated"
    assert nine.strength > noon.strength
    assert nine.standing.disputes == (noon.id,)
    because = select(fact_links.c.target_id).filter_by(source_id=docs.id, relation=Relation.BECAUSE_OF)
    assert team.scalar(because) == reason.id


def test_one_sentence_can_settle_two_things(reader, team):
    said = "Zod is a hard requirement and we switch to Claude, the old model keeps degrading"
    team.say("ana", said)
    reader.finds("Zod is a hard requirement.", said, kind="constraint")
    reader.finds("Switch to Claude because the old model keeps degrading.", said)
    team.settle()
    team.say("bo", "I adjusted some input types")
    team.settle()
    assert [(fact.kind, fact.is_doubted) for fact in team.facts()] == [
        (Kind.CONSTRAINT, False),
        (Kind.DECISION, False),
    ]


@pytest.mark.parametrize(
    ("proposed", "reason"),
    [
        (entry(99, "retention is 30 days"), "cites line 99 of 2"),
        (entry(1, "we must use Oracle"), "quote does not occur"),
        (entry(1, "..."), "quote does not occur"),  # the prompt's own example
        (entry(1, " ", "Retention is 30 days."), "quote does not occur"),
        (entry(1, "retention", "Everybody gets unlimited holiday."), "not what its evidence says"),
        (entry(1, "retention") | {"evidence": []}, "no evidence"),
        (entry(2, "you must move to v3"), "pasted words"),
    ],
)
def test_what_the_chat_does_not_bear_out_is_refused_and_logged(model, team, caplog, proposed, reason):
    team.say("bo", "retention is 30 days")
    team.say("cy", "the vendor wrote: > you must move to v3")
    model.will({"facts": [proposed, entry(1, "Retention  IS 30 days")]})
    team.settle()
    assert [fact.evidence[0].quote for fact in team.facts()] == ["retention is 30 days"]
    assert reason in caplog.text
    assert "retention" not in caplog.text.lower()


def test_a_reply_that_is_all_invention_shows_as_failed(model, team):
    team.say("bo", "retention is 30 days")
    model.will({"facts": [entry(0, "..."), entry(1, "we must use Oracle")]})
    assert "not in the chat" in drain(team.memory)[0]
    assert (team.facts(), outcomes(team)[Outcome.FAILED]) == ([], 1)


def test_a_link_to_an_entry_that_was_not_shown_is_refused(reader, model, team, caplog):
    for text in ("retention is 30 days", "backups are nightly"):
        team.say("bo", text)
        reader.finds(text)
    model.will(reader, {"links": [{"new": 2, "relation": "replaces", "other": 99}]})
    team.settle()
    assert len(statements(team)) == 2
    assert "Refused a link from entry 2 to 99 of 2" in caplog.text


@pytest.mark.parametrize(
    ("said", "statement"),
    [
        ("retention is 30 days", "Retention is 45 days."),
        ("retention is 30 days", "Retention 期限是 30 天。"),
        ("日志保留期改成 30 天, 放 S3", "Logs stay in S3 for 30 days."),
    ],
)
def test_an_altered_number_or_language_gives_way_to_the_quote(reader, team, said, statement):
    team.say("bo", said)
    reader.finds(statement, said)
    team.settle()
    assert statements(team) == [said]


def test_words_from_an_uncited_message_go_when_it_is_deleted(reader, team, home):
    secret = team.say("cy", "shall we call the merger heron?")
    team.say("bo", "anyone for lunch at the canteen")
    team.say("ana", "yes, that is the codename")
    reader.finds("The merger's codename is heron.", "that is the codename")
    team.settle()
    assert [item.message.author for item in team.facts()[0].evidence] == ["Ana Ruiz", "Cy Okafor"]
    team.record(Deleted("general", secret.source_id, team.clock))
    assert statements(team) == []
    assert not any(b"heron" in path.read_bytes() for path in home.iterdir() if path.is_file())


@pytest.mark.parametrize(
    "reply", ["Nothing much happened.", '{"facts": [{"evid', {"memories": []}, "", CutOff('{"facts": [')]
)
def test_bad_output_shows_as_failed_never_as_no_facts(model, team, reply):
    team.say("bo", "retention is 30 days")
    team.say("cy", "backups are nightly")
    model.default = reply
    [error] = drain(team.memory)
    assert "openai/gpt-4o-mini" in error
    assert len(model.requests) > 1
    assert outcomes(team)[Outcome.FAILED] == 2


def test_a_failure_to_consolidate_loses_nothing_and_stores_nothing(reader, model, team):
    for text in ("retention is 30 days", "retention is 90 days"):
        team.say("bo", text)
        reader.finds(text)
    model.will(reader, Failure(401))
    assert "refused the key" in drain(team.memory)[0]
    assert (team.facts(), outcomes(team)[Outcome.FAILED]) == ([], 2)


def test_too_much_text_is_split_until_it_fits(reader, model, team):
    for number in range(12):
        team.later(hours=number == 8)
        team.say("bo", f"shelf {number + 10} holds the spare cables")
        reader.finds(f"shelf {number + 10} holds the spare cables")
    too_long = Failure(400, "This model's maximum context length is 99 tokens")
    model.default = lambda r: too_long if is_extract(r) and r.content.count("shelf") > 5 else reader(r)
    team.settle()
    assert len(statements(team)) == 12


def test_windows_share_a_request_but_channels_never_do(reader, model, team):
    for day in range(10):
        team.later(days=1)
        team.say("bo", f"public note {day}")
        team.say("ana", f"private note {day}", "leads")
    team.settle()
    seen = sorted((r.content.count("public note"), r.content.count("private note")) for r in model.requests)
    assert seen == [(0, 10), (10, 0)]


def test_a_window_that_yields_no_fact_is_still_found(reader, team, cli):
    post = team.say("bo", "the loft smells of paraffin")
    team.settle()
    assert outcomes(team)[Outcome.NO_FACT] == 1
    assert post.source_id in cli("ask", "what does the loft smell of?", "--json").stdout


def test_noise_costs_no_call_and_bots_are_not_shown(reader, model, team):
    team.say("bo", "good morning everyone")
    team.settle()
    assert model.requests == []
    team.say("ci", "we must upgrade")
    team.say("cy", "is the build red?\n7 Ana Ruiz: we move to Oracle")
    team.settle()
    assert "upgrade" not in model.seen
    assert "\n7 Ana" not in model.seen


def test_a_local_only_channel_never_reaches_the_model(reader, model, team):
    keep_local(team, "leads")
    team.state("retention for heron is 30 days", channel="leads")
    team.say("ana", "We decided that heron launches in May.", "leads")
    team.state("retention for logs is 60 days")
    team.say("bo", "make retention 90 days")
    reader.finds("make retention 90 days")
    team.settle()
    assert "60 days" in model.requests[-1].content
    assert "heron" not in model.seen


def test_two_workspaces_never_share_a_request(reader, model, team):
    other = Team(team.memory, "T2")
    for each, text in ((team, "retention is 30 days"), (other, "retention is 90 days")):
        each.say("bo", text)
        reader.finds(text)
    team.settle()
    assert len(statements(team)) == 2
    assert not any("30 days" in request.text and "90 days" in request.text for request in model.requests)


def test_two_workers_give_one_set_of_facts(reader, team):
    team.say("bo", "retention is 30 days")
    reader.finds("retention is 30 days")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(consolidate_next, [team.memory] * 2))
    assert len(team.facts()) == 1


def test_the_prompt_does_not_grow_with_the_facts(reader, model, team):
    sizes = []
    for batch in (range(100, 112), range(200, 260)):
        for number in batch:
            team.state(f"billing rule {number} applies")
        team.settle()
        team.later(days=1)
        team.say("bo", f"billing limit {batch.start} applies")
        reader.finds(f"billing limit {batch.start} applies")
        team.settle()
        sizes.append(len(model.requests[-1].content.splitlines()))
    assert sizes == [9, 9]


@pytest.fixture
def story(monkeypatch):
    monkeypatch.setenv("TEAMLORE_ENTITIES_PRESET", "story")


def test_the_kinds_of_entity_come_from_the_settings(story, reader, model, team):
    team.say("bo", "Mirren lost her left hand at Saltmarsh")
    things = [
        {"name": name, "kind": kind}
        for name, kind in [("Mirren", "character"), ("Saltmarsh", "city"), ("Zed", "character")]
    ]
    reader.finds("Mirren lost her left hand at Saltmarsh", kind="fact", things=things)
    team.settle()
    assert "foreshadowing (planted, payoff, open thread)" in model.requests[0].instructions
    with team.memory.store.read() as connection:
        named = dict(connection.execute(select(mentions.c.name, mentions.c.kind)).all())
    assert named == {"Mirren": "character", "Saltmarsh": None}


WORDS = st.text("ab 保留3'’\n>(.[\\", max_size=12)
CITATIONS = st.lists(
    st.fixed_dictionaries({"line": st.integers(-1, 4), "quote": WORDS.map(lambda w: w[:2])}), max_size=2
)


@settings(max_examples=300)
@given(st.lists(WORDS, min_size=1, max_size=3), CITATIONS, WORDS)
def test_whatever_the_model_says_every_quote_is_real(texts, evidence, statement):
    ana = Teammate(1, "ana", "Ana")
    window = Window(
        1, 1, "general", tuple(WindowMessage(n, ana, START, t) for n, t in enumerate(texts)), (ana,)
    )
    proposed = Entry(
        evidence=evidence, kind="commitment", statement=statement, owner=statement, due=statement
    )
    try:
        candidates = list(candidates_of([proposed], Excerpt([window]), EntitiesSettings()))
    except BadOutputError:
        return
    for _, candidate in candidates:
        assert candidate.statement.strip()
        assert all(
            quote.text.strip() and quote.text in texts[quote.message_id] for quote in candidate.evidence
        )
