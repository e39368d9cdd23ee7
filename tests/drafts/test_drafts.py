import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select

from bot.commands import verdicts
from bot.exporters.draft import draft_markdown
from memory.diary.erasure import forget_person, purge_channel
from memory.diary.events import Deleted
from memory.diary.tables import WindowState, message_texts, windows
from memory.drafts import edits
from memory.drafts.accepting import accept_section, unread_sections, wait_until_read
from memory.drafts.checking import find_echoes
from memory.drafts.context import Why
from memory.drafts.naming import names_in
from memory.drafts.passages import passages_of, with_citations, without
from memory.drafts.reads import open_desk
from memory.drafts.tables import draft_sections
from memory.drafts.writing import Task, write
from memory.entities.edits import EntityEditor
from memory.entities.reads import Entities
from memory.errors import BadInputError, NotAllowedError, NotFoundError, StaleChangeError
from memory.facts.requests import CreateFact
from memory.facts.vocabulary import Kind, Mention, Quote
from tests.llm.scripts import Reader, keep_local
from tests.support.model_server import Failure
from tests.support.team import CHANNELS

DECISION = "We decided to move the billing database to Postgres."


class Writer:
    def __init__(self, team, text="", person="bo", audience="general"):
        self.team, self.memory, self.person, self.section_id = team, team.memory, person, None
        viewer, channel_id = team.viewer(person), audience and team.channel_id(audience)
        with self.memory.store.write() as connection:
            self.draft_id = edits.create_draft(connection, viewer, "Handover", channel_id)
        self.type(text)

    @property
    def desk(self):
        return self.desk_of(self.person)

    def desk_of(self, person):
        viewer = self.team.viewer(person)
        with self.memory.store.read() as connection:
            return open_desk(connection, self.memory.settings, viewer, self.draft_id, self.section_id)

    def do(self, action, *arguments, **options):
        desk = self.desk
        with self.memory.store.write() as connection:
            return action(connection, desk, *arguments, **options)

    def type(self, text):
        self.do(edits.save_section, "", text, self.desk.section.version)

    def accept(self):
        self.do(accept_section, self.desk.section.version)

    def next_section(self, text=""):
        self.section_id = self.do(edits.add_section)
        self.type(text)

    def ask(self, task, instruction=""):
        written = write(self.memory, self.team.viewer(self.person), self.desk, task, instruction)
        return written.context, "".join(written.pieces)

    def flagged(self):
        desk = self.desk
        with self.memory.store.read() as connection:
            echoes = find_echoes(connection, self.memory.fact_index, desk.audience, desk.section.text)
        return {echo.passage.text: echo.fact_id for echo in echoes if echo.is_flagged}


def diary_of(team):
    with team.memory.store.read() as connection:
        return connection.scalars(select(message_texts.c.text).order_by(message_texts.c.message_id)).all()


def test_a_draft_is_its_authors_alone_and_goes_with_their_access(team):
    writer = Writer(team, "Notes.", audience="leads")
    for other in ("ana", None):
        with pytest.raises(NotFoundError):
            writer.desk_of(other)
    team.record(replace(CHANNELS[2], members=frozenset({"ana"})))
    with pytest.raises(NotFoundError):
        writer.desk_of("bo")
    with pytest.raises(NotFoundError):
        Writer(team, person="cy", audience="leads")


@pytest.mark.parametrize(
    ("audience", "cited"), [(None, "123"), ("leads", "123"), ("general", "12"), ("support", "2")]
)
def test_only_what_the_whole_audience_reads_is_offered(team, audience, cited):
    for channel in ("general", "support", "leads"):
        team.state(f"The {channel} budget is fixed.", channel=channel)
    _, outline = Writer(team, audience=audience).ask(Task.OUTLINE, "budget")
    assert [fact_id for passage in passages_of(outline) for fact_id in passage.cites] == list(map(int, cited))


def test_sentences_that_no_longer_hold_are_flagged(team):
    old = team.state("We keep customer photos for 30 days.")
    team.state("30 days is too short. We keep customer photos for 90 days.", replaces=old)
    false = team.state("The staging cluster runs in Frankfurt.")
    verdicts.invalidate(team.caller("ana"), f"F{false}", "It never did.")
    hidden = team.state("The offer is 92k.", channel="leads")
    wrong = {
        "Customer photos are kept for 30 days.": old,
        "Our staging cluster runs in Frankfurt, as ever.": false,
        f"As agreed. [F{old}]": old,
        f"See the offer [F{hidden}].": hidden,
    }
    right = ["We keep customer photos for 90 days.", "Customers love photos.", "The trial lasts 30 days."]
    assert Writer(team, " ".join([*wrong, *right])).flagged() == wrong


def test_names_are_found_by_alias_first_name_and_in_chinese(team):
    named = (
        Mention("Billing API"),
        Mention("Billing"),
        Mention("Bo Lindqvist", is_person=True),
        Mention("青云山"),
    )
    team.state("Bo owns the Billing API.", mentions=named)
    team.state("Osprey closes in May.", channel="leads", mentions=(Mention("Osprey"),))
    text, viewer = "Bo's billing-api, the Till and Osprey. 他去了青云山。", team.viewer("cy")
    with team.memory.store.write() as connection:
        EntityEditor(
            connection, replace(viewer, managed_ids=viewer.channel_ids), team.memory.settings.entities
        ).merge("Billing", "Till")
        found = names_in(connection, Entities(connection, viewer, team.memory.settings.entities), text)
    assert {text[one.start : one.end]: one.entity.name for one in found} == {
        "Bo": "Bo Lindqvist",
        "billing-api": "Billing API",
        "Till": "Billing",
        "青云山": "青云山",
    }


def test_the_next_request_waits_for_what_was_accepted(both_databases, model, team):
    model.default = reader = Reader()
    reader.finds(DECISION)
    writer = Writer(team, DECISION)
    writer.accept()
    writer.next_section()
    written = write(team.memory, team.viewer("bo"), writer.desk, Task.CONTINUE, "the billing database")
    (fact,) = team.facts("cy")
    assert fact in [note.fact for note in written.context.notes]
    assert (fact.author, fact.channel) == ("Bo Lindqvist", "general")


def test_accepting_again_is_an_edit_and_cited_sentences_are_never_evidence(team):
    team.state("Deploys are on Fridays.")
    writer = Writer(team, "The sky was grey. It rained. Deploys are on Fridays [F1].")
    writer.accept()
    writer.type("The sky was grey. It snowed. Deploys are on Fridays [F1].")
    writer.accept()
    writer.accept()
    assert diary_of(team) == ["Deploys are on Fridays.", "The sky was grey.", "It snowed."]


def test_only_the_operator_accepts_a_draft_without_a_channel(team):
    with pytest.raises(NotAllowedError):
        Writer(team, DECISION, audience=None).accept()
    Writer(team, DECISION, person=None, audience=None).accept()
    assert team.scalar(select(windows.c.channel_id)) == team.channel_id("notes")
    assert diary_of(team) == [DECISION]


def test_a_section_that_the_model_could_not_read_shows_as_failed(model, team):
    model.default = Failure(401)
    writer = Writer(team, DECISION)
    writer.accept()
    wait_until_read(team.memory, writer.desk.sections)
    (error,) = writer.do(lambda connection, desk: unread_sections(connection, desk.sections)).values()
    assert "gpt-4o-mini" in error
    writer.accept()
    assert team.scalar(select(windows.c.state)) is WindowState.PENDING


@pytest.fixture
def small_budget(monkeypatch, home):
    monkeypatch.setenv("TEAMLORE_PANEL_CONTEXT_TOKENS", "200")


def test_the_model_gets_what_is_shown_by_priority_within_the_budget(small_budget, model, team):
    old = team.state("Lunch is at noon.")
    team.state("Lunch is at one.", replaces=old)
    for number in range(15):
        team.state(f"Billing rule {number} holds for invoices.", mentions=(Mention("Billing"),))
    model.will("More text.")
    context, text = Writer(team, f"We eat together [F{old}]. Billing has rules for invoices.").ask(
        Task.CONTINUE
    )
    assert text == "More text."
    assert (context.notes[0].why, context.notes[0].text) == (Why.CITED, "Lunch is at one.")
    assert context.tokens <= 200 and context.left_out
    assert model.requests[0].content.split("\n")[1:] == [note.line for note in context.notes]


def test_nothing_from_a_local_only_channel_reaches_the_model(model, team):
    team.state("The Osprey deal is worth 4 million.", channel="support")
    keep_local(team, "support")
    model.will("More text.")
    writer = Writer(team, "The deal is worth 4 million [F1]. What the deal is worth matters.")
    writer.ask(Task.CONTINUE)
    with pytest.raises(NotAllowedError):
        writer.ask(Task.REWRITE)
    local = Writer(team, "Osprey is near.", audience="support")
    with pytest.raises(NotAllowedError):
        local.ask(Task.CONTINUE)
    assert "4 million. [F1]" in local.ask(Task.OUTLINE)[1]
    assert "matters" in model.seen and "million" not in model.seen and "Osprey" not in model.seen


@pytest.fixture
def story(monkeypatch, home):
    monkeypatch.setenv("TEAMLORE_ENTITIES_PRESET", "story")


def test_a_story_keeps_its_cards_open_threads_and_last_chapter_in_mind(story, model, team):
    team.state("Ilse hides the Brass Key.", mentions=(Mention("Ilse", is_person=True), Mention("Brass Key")))
    viewer = team.viewer()
    with team.memory.store.write() as connection:
        editor = EntityEditor(connection, viewer, team.memory.settings.entities)
        editor.set_field("Ilse", "wants", "to go home")
        editor.set_kind("Brass Key", "foreshadowing")
        editor.set_field("Brass Key", "open thread", "what it opens")
    writer = Writer(team, "The ferry left without her.")
    writer.next_section("Ilse woke.")
    model.will("She ran.")
    writer.ask(Task.CONTINUE)
    notes = [json.loads(line)["text"] for line in model.requests[0].content.split("\n")[1:]]
    assert notes[:2] == ["Ilse (character). wants: to go home", "The ferry left without her."]
    assert "Brass Key (foreshadowing). open thread: what it opens" in notes


def test_erasure_reaches_drafts(both_databases, team):
    fact = team.fact(team.state("The code is in the drawer. Ask Cy.", author="cy"))
    writer = Writer(team)
    writer.type(f"Mine stays.\n{writer.ask(Task.OUTLINE)[1]}")
    seen = writer.desk.section
    team.record(Deleted("general", fact.evidence[0].message.source_id, team.clock))
    assert writer.desk.section.text == "Mine stays.\nDecisions\n(erased) (erased)"
    with pytest.raises(StaleChangeError):
        writer.do(edits.save_section, "", seen.text, seen.version)
    Writer(team, "Ana's.", person="ana", audience="leads")
    bo, leads = team.viewer("bo").person_id, team.channel_id("leads")
    for erase, whose, left in ((forget_person, bo, 1), (purge_channel, leads, 0)):
        with team.memory.store.write() as connection:
            erase(connection, whose)
        assert team.scalar(select(func.count()).select_from(draft_sections)) == left


def test_sections_move_and_go_and_have_a_limit(team):
    writer = Writer(team, "One.")
    writer.next_section("Two, password: hunter22")
    writer.do(edits.move_section, is_up=True)
    assert [section.text for section in writer.desk.sections] == ["Two, password: [secret]", "One."]
    with pytest.raises(BadInputError):
        writer.type("x" * (edits.MAX_SECTION_CHARS + 1))
    writer.do(edits.delete_section)
    writer.section_id = None
    with pytest.raises(BadInputError):
        writer.do(edits.delete_section)


def test_an_export_has_footnotes_and_no_markup_of_anyones(team):
    team.state("Use <b>bold</b> ![x](y).")
    team.state("The offer is 92k.", channel="leads")
    writer = Writer(team, "- <script> [F1](z) and [F2]\n# loud\n===\n    ```")
    assert writer.do(draft_markdown).split("\n\n") == [
        "# Handover",
        "- \\<script\\> [^F1]\\(z) and \\[F2\\]\n\\# loud\n\\===\n\\`\\`\\`",
        "[^F1]: “Use \\<b\\>bold\\</b\\> !\\[x\\](y).” (decision · Bo Lindqvist, \\#general, 6 Mar 2024)\n",
    ]


@given(
    st.lists(
        st.sampled_from(["word", "词", " ", ".", "...", "?", "。", ";", "\n", "e.g.", "3.5", "!", "）"]),
        min_size=1,
    )
)
def test_no_word_of_a_cited_statement_outlives_its_citation(parts):
    left = without(f"Own.\n- {with_citations(''.join(parts), 'F7')}", lambda passage: 7 in passage.cites)
    assert re.findall(r"\w+", left) == ["Own"]


def test_a_meeting_that_a_draft_cites_keeps_its_date(team, cli, tmp_path):
    path = tmp_path / "2024-03-06 sync.txt"
    path.write_text("Cy Okafor: The keys.\nAna Ruiz: Right.\nAna Ruiz: Bye.")
    cli("import", path, "--audience", "everyone")
    quote = Quote(team.scalar(select(func.min(message_texts.c.message_id))), "keys")
    (fact_id,) = team.apply(CreateFact("Rotate the keys.", Kind.DECISION, (quote,)))
    writer = Writer(team, f"We rotate the keys. [F{fact_id}]")
    refusal = cli("import", path, "--date", "2024-04-01")
    assert (refusal.exit_code, "A draft cites" in refusal.stderr) == (1, True)
    assert writer.desk.section.text == f"We rotate the keys. [F{fact_id}]"
