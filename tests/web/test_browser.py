"""In headless Chromium."""

from dataclasses import replace

from playwright.sync_api import expect

from bot.commands import verdicts
from memory.diary.events import Deleted, PersonInfo
from memory.facts.requests import LinkFacts
from memory.facts.vocabulary import Mention, Relation, Status
from memory.index.embedding import embed_pending
from tests.support.team import CHANNELS

MARKUP = '<img src=x onerror="window.ran=1"></textarea></title><script>window.ran=1</script> **bold** {{7*7}}'
NAME = "<b id=injected>Eve</b>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def start_draft(page, audience="#general"):
    page.get_by_label("Title").fill("Handover")
    page.get_by_label("Audience").select_option(label=audience)
    press(page, "Start a draft")
    page.wait_for_selector("#desk")
    page.wait_for_selector("#connection.live")
    return page.get_by_label("Text")


def test_a_link_survives_its_preview_and_then_works_once(panel, visit):
    link = panel.link("bo")
    preview = visit("bo", link, signs_in=False)
    page = visit("bo", link, signs_in=False)
    press(page, "Sign in")
    expect(page.locator(".who")).to_contain_text("Bo Lindqvist")
    assert page.evaluate("document.cookie") == ""
    press(preview, "Sign in")
    expect(preview.locator("#toast")).to_contain_text("used already")
    press(page, "Sign out")
    expect(page.locator("#how")).to_be_visible()


def test_disputes_are_ruled_by_key_and_by_click(team, visit):
    ids = [team.state(text) for text in ("Tea at 3.", "Tea at 4.", "Deploy Monday.", "Deploy Friday.")]
    team.apply(*(LinkFacts(ids[newer], Relation.CONFLICTS_WITH, ids[newer - 1]) for newer in (1, 3)))
    page = visit("ana", "/review")
    page.keyboard.press("j")
    page.keyboard.press("2")
    expect(page.locator(".case")).to_have_count(1)
    press(page, "F4 holds")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    assert [fact.statement for fact in team.facts() if fact.status is Status.ACTIVE] == [
        "Tea at 3.",
        "Deploy Friday.",
    ]


def test_changes_appear_without_a_reload(team, visit):
    old = team.state("Retention is 30 days.")
    page = visit("cy", "/facts")
    page.get_by_label("Words", exact=True).fill("half typed")
    new = team.state("Retention is 90 days.", replaces=old)
    expect(page.locator("#facts .statement")).to_have_text(["Retention is 90 days."])
    team.record(Deleted("general", team.fact(new).evidence[0].message.source_id, team.clock))
    expect(page.locator("#facts .statement")).to_have_text(["Retention is 30 days."])
    expect(page.get_by_label("Words", exact=True)).to_have_value("half typed")


def test_a_stale_edit_is_refused_with_the_newer_state_shown(team, visit):
    team.state("Retention is 30 days.")
    page = visit("ana", "/facts/F1")
    press(page, "Correct")
    page.get_by_label("The right statement").fill("Retention is 45 days.")
    verdicts.archive(team.caller("bo"), "F1", "The policy lapsed.")
    expect(page.locator("#history")).to_contain_text("The policy lapsed.")
    press(page, "Correct")
    expect(page.locator("#toast")).to_contain_text("F1 changed after you saw it")
    expect(page.locator("#correct .current")).to_contain_text("archived")
    assert len(team.facts()) == 1
    press(page, "Correct")
    expect(page.locator("h1")).to_have_text("Retention is 45 days.")


def test_a_channel_vanishes_from_an_open_page_when_its_reader_leaves(team, visit):
    team.state("The offer is 92k.", channel="leads")
    page = visit("bo", "/facts/F1")
    expect(page.locator("h1")).to_have_text("The offer is 92k.")
    team.record(replace(CHANNELS[2], members=frozenset({"ana"})))
    expect(page.locator("main")).to_contain_text("There is no fact F1.")
    assert "92k" not in page.content()
    page.goto("/facts?status=any")
    assert "leads" not in page.content()


def test_markup_stays_text_on_every_page(team, visit):
    team.record(PersonInfo("eve", "eve", NAME), replace(CHANNELS[0], name="<i id=injected>"))
    page = visit("ana", "/facts")
    named = (Mention(NAME), Mention("<svg onload=window.ran=1>"))
    first, second = (team.state(MARKUP + end, author="eve", mentions=named) for end in "12")
    team.apply(LinkFacts(second, Relation.CONFLICTS_WITH, first))
    team.say("eve", "bold script", url="javascript:window.ran=1")
    expect(page.locator("#facts .statement").last).to_have_text(MARKUP + "1")
    card = "/entities/card?name=bidinjectedeveb"
    for path in (
        "/facts/F1",
        "/review",
        "/timeline",
        "/changes",
        "/entities",
        card,
        "/graph",
        "/?q=bold+script",
    ):
        page.goto(path)
        page.wait_for_selector("#connection.live")
        assert (MARKUP if path == "/changes" else NAME) in page.locator("main").text_content(), path
        assert (
            page.locator("main :is(#injected, script, [onerror], [onload], [href^=javascript])").count() == 0
        )
        assert page.evaluate("window.ran") is None


def test_the_desk_lights_names_flags_sentences_and_outlines_without_an_llm(team, visit):
    old = team.state("Billing keeps invoices for 30 days.", mentions=(Mention("Billing"),))
    team.state("Billing keeps invoices for 90 days.", replaces=old, mentions=(Mention("Billing"),))
    page = visit("cy", "/drafts")
    text = start_draft(page)
    text.fill("🙂 Hello. We keep invoices for 30 days. Ask Billing")
    expect(page.locator("#flag-1")).to_contain_text("Now: Billing keeps invoices for 90 days.")
    expect(page.locator("#card-billing")).to_contain_class("lit")
    page.locator("#flag-1 button").click()
    assert (
        text.evaluate("t => t.value.slice(t.selectionStart, t.selectionEnd)")
        == "We keep invoices for 30 days."
    )
    press(page, "Outline")
    press(page, "Use it")
    expect(page.locator("#used-2")).to_be_visible()
    page.reload()
    assert text.input_value().endswith("Ask Billing\n\nDecisions\n- Billing keeps invoices for 90 days. [F2]")


def test_two_tabs_never_overwrite_each_other_unasked(visit):
    one = visit("cy", "/drafts")
    start_draft(one)
    other = visit("cy", one.url)
    other.context.set_offline(True)
    other.get_by_label("Text").fill("Mine.")
    expect(other.locator("#saved")).to_have_text("Not saved")
    one.get_by_label("Text").fill("Theirs.")
    expect(one.locator("#saved")).to_have_text("Saved")
    other.context.set_offline(False)
    other.get_by_label("Text").fill("Mine, longer.")
    press(other, "Load the newer text")
    expect(other.get_by_label("Text")).to_have_value("Theirs.")


def test_a_models_text_streams_in_as_text_with_the_memory_that_it_was_given(model, team, visit):
    team.state("Billing keeps invoices for 90 days.")
    embed_pending(team.memory)
    model.will(MARKUP, "It keeps them <b>90</b> days [F1].")
    page = visit("cy", "/drafts")
    text = start_draft(page)
    text.fill("How long billing keeps invoices.")
    press(page, "Continue")
    expect(page.locator("#context")).to_contain_text("F1 Billing keeps invoices for 90 days.")
    press(page, "Use it")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(text).to_have_value(f"How long billing keeps invoices.\n\n{MARKUP}")
    assert page.locator("main :is(img, script)").count() == 0
    page.goto("/?q=how+long+does+billing+keep+invoices")
    expect(page.locator(".narration")).to_contain_text("It keeps them <b>90</b> days [F1].")
    expect(page.locator(".narration a")).to_have_attribute("href", "/facts/F1")
