import re
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from bot.web.staleness import state_of
from memory.diary.events import Deleted
from memory.diary.tables import WindowState, windows
from memory.facts.browse import browse_facts
from memory.facts.requests import CreateFact, LinkFacts
from memory.facts.vocabulary import Kind, Mention, Relation, Status
from memory.llm.tables import llm_usage
from tests.support.team import CHANNELS

EVERY_LIST = ("/", "/facts", "/timeline", "/entities", "/graph", "/drafts", "/changes", "/health")


def listed(client, query):
    return [int(id_) for id_ in re.findall(r'id="facts-F(\d+)"', client.get(f"/facts?{query}").text)]


def rule(client, team, fact_id, verdict, **fields):
    return client.post(f"/facts/F{fact_id}/{verdict}", json={"seen": state_of(team.fact(fact_id))} | fields)


def test_every_page_shows_when_empty(panel):
    client = panel.client()
    assert {client.get(path).status_code for path in (*EVERY_LIST, "/review", "/?q=anything")} == {200}


def test_a_hidden_channel_changes_no_page(both_databases, panel, team):
    billing = (Mention("Billing"),)
    shown = team.state("Billing keeps invoices for 30 days.", mentions=billing)
    client = panel.client("cy")
    paths = (
        *EVERY_LIST,
        f"/facts/F{shown}",
        "/facts/F2",
        "/entities/card?name=billing",
        "/?q=billing+invoices",
    )
    paths += ("/entities/card?name=osprey", "/facts?words=osprey", "/graph?name=billing", "/facts?before=2")
    before = [client.get(path).text for path in paths]
    text = "Billing keeps invoices for 90 days, for Osprey."
    team.state(text, channel="leads", replaces=shown, mentions=(*billing, Mention("Osprey")))
    team.say("ana", "who signs the Osprey contract?", "leads")
    assert [client.get(path).text for path in paths] == before
    assert all(panel.client("bo").get(path).status_code == 200 for path in paths)


def test_facts_are_filtered(both_databases, panel, team):
    old = team.state("Retention is 30 days.")
    new = team.state("Retention is 90 days.", channel="support", replaces=old)
    rule_ = team.state("Billing never logs cards.", kind=Kind.CONSTRAINT, mentions=(Mention("Billing"),))
    client = panel.client()
    assert listed(client, "") == [rule_, new]
    assert listed(client, "status=archived") == [old]
    assert listed(client, "status=any&words=retentions") == [new, old]
    assert listed(client, "kind=constraint") == listed(client, "entity=the+billing") == [rule_]
    assert listed(client, f"channel={team.channel_id('support')}") == [new]
    assert listed(client, "status=any&since=2024-03-07&until=2024-03-07") == [new]
    assert listed(client, "entity=nobody") == []


def test_paging_meets_every_fact_once(team):
    ids = [
        team.state(f"Rule number {number}.", channel=("general", "leads")[number % 2]) for number in range(12)
    ]
    team.apply(*(LinkFacts(ids[n + 1], Relation.REPLACES, ids[n]) for n in (0, 1, 5)))
    team.apply(LinkFacts(ids[9], Relation.SAME_AS, ids[8]))

    @settings(max_examples=25)
    @given(st.integers(1, 13), st.sampled_from([None, *Status]), st.sampled_from([None, "cy"]))
    def check(size, status, person):
        met, before = [], None
        while not met or before:
            with team.memory.store.read() as connection:
                page = browse_facts(
                    connection, team.viewer(person), [], size=size, status=status, before=before
                )
            met, before = [*met, page.facts], page.older
        wanted = [fact.id for fact in reversed(team.facts(person)) if status in (None, fact.status)]
        assert [fact.id for facts in met for fact in facts] == wanted

    check()


def test_a_replacement_from_another_channel_makes_an_edit_stale(panel, team):
    old = team.state("Retention is 30 days.")
    seen = state_of(team.fact(old))
    team.state("Retention is 90 days.", channel="leads", replaces=old)
    assert (
        rule(panel.client("ana"), team, old, "correct", text="Retention is 31 days.", seen=seen).status_code
        == 409
    )


def test_a_member_may_report_but_not_rule(panel, team):
    fact_id, cy, ana = team.state("Deploys are on Fridays."), panel.client("cy"), panel.client("ana")
    assert rule(cy, team, fact_id, "archive").status_code == 403
    assert cy.get("/review").status_code == cy.post("/health/retry", json={}).status_code == 403
    assert rule(cy, team, fact_id, "report", text="It was Thursdays.").status_code == 200
    assert "It was Thursdays." in ana.get("/review").text
    assert rule(ana, team, fact_id, "dismiss").status_code == 200
    assert "Nothing waits" in ana.get("/review").text


def test_the_log_shows_before_and_after_and_who_asked(both_databases, panel, team):
    fact_id, client = team.state("Deploys hapen on Fridays."), panel.client("ana")
    rule(client, team, fact_id, "correct", text="Deploys happen on Fridays.")
    rule(client, team, fact_id, "archive", text="We deploy daily.")
    log = client.get("/changes?by=person").text
    assert "<del>Deploys hapen on Fridays.</del> → <ins>Deploys happen on Fridays.</ins>" in log
    assert log.index("<del>active</del> → <ins>archived</ins>") < log.index("hapen")
    assert "by Ana Ruiz" in log and "We deploy daily." in log and "Created" not in log


def test_the_timeline_draws_replacements_and_marks_what_is_open(panel, team):
    old = team.state("Retention is 30 days.")
    team.state("Bo will rotate the keys.", kind=Kind.COMMITMENT)
    team.state("Retention is 90 days.", replaces=old)
    team.later(days=1)
    team.say("cy", "who renews the wildcard certificate for staging?")
    page = panel.client().get("/timeline").text
    assert re.findall(r'class="lane-0 (\w+)"', page) == ["start", "through", "end"]
    assert "open question" in page and 'class="pill open"' in page


def test_a_card_is_edited_merged_and_undone(panel, team):
    team.state("Billing runs on Postgres.", mentions=(Mention("Billing"), Mention("Postgres")))
    client = panel.client("ana")

    def send(action, **fields):
        seen = re.search(r'name="seen" value="(.*?)"', client.get("/entities/card?name=billing").text)[1]
        return client.post(f"/entities/{action}", json={"name": "billing", "seen": seen} | fields).status_code

    assert send("edit", kind="service") == send("edit", kind="service", **{"field:owner": "Bo"}) == 200
    assert send("edit", kind="project", seen="0.0.0") == 409
    assert send("merge", other="Moneybox") == 200
    assert "Billing" in client.get("/entities?words=moneyb&kind=service").text
    assert "Postgres" not in client.get("/entities?kind=service").text
    assert "Owner" in panel.client("cy").get("/entities/card?name=moneybox").text
    assert send("undo", edit="3") == 200
    assert client.get("/entities/card?name=moneybox").status_code == 404


def test_health_gives_each_message_one_outcome(both_databases, panel, team):
    proposal, assent, gone = (
        team.say("bo", text) for text in ("we ship on the ninth", "ok", "we ship today")
    )
    team.say("cy", "lol")
    team.say("cy", "the office plant looks thirsty")
    evidence = [(team.quote(proposal), team.quote(assent)), (team.quote(gone),)]
    team.apply(*(CreateFact("We ship.", Kind.DECISION, quotes) for quotes in evidence))
    team.record(Deleted("general", gone.source_id, team.clock))
    with team.memory.store.write() as connection:
        connection.execute(update(windows).values(state=WindowState.DONE))
    team.state("Still to be read.")
    counts = re.findall(
        r'<progress value="(\d+)" max="5" aria-label="(.*?)"', panel.client().get("/health").text
    )
    assert {name: int(count) for count, name in counts} == {
        "Evidence": 2,
        "No fact": 1,
        "Noise": 1,
        "Pending": 1,
        "Failed": 0,
    }


def test_failures_show_and_are_retried(panel, team):
    team.say("bo", "we ship on the ninth")
    with team.memory.store.write() as connection:
        connection.execute(update(windows).values(state=WindowState.FAILED, error="The model is away."))
    client = panel.client("ana")
    assert "The model is away." in client.get("/health").text
    assert client.post("/health/retry", json={}).json()["notice"] == "1 conversation will be read again."
    assert team.scalar(select(windows.c.state)) is WindowState.PENDING


def test_only_the_operator_sees_the_spending(model, panel):
    assert "gpt-4o-mini" in panel.client().get("/health").text
    assert "gpt-4o-mini" not in panel.client("ana").get("/health").text


def test_a_draft_is_arranged_accepted_exported_and_deleted(panel, team):
    team.state("Deploys are on Fridays.")
    client = panel.client("cy")
    draft = client.post("/drafts/create", json={"title": "Plan", "channel": "1"}).json()["go"]

    def send(action, **fields):
        return client.post(f"{draft}/{action}", json=fields).raise_for_status().json()

    assert send("save", version="1", heading="When", text="As agreed [F1]. It rained.")["version"] == 2
    assert client.post(f"{draft}/accept", json={"version": "1"}).status_code == 409
    assert send("accept", version="2")["notice"] == "Accepted."
    assert send("arrange", change="add")["go"] == f"{draft}?section=2"
    assert f'href="{draft}?section=1#1"' in client.get(f"{draft}?section=2").text
    send("rename", title='计划 "a/b"')
    assert f'href="{draft}?section=1#1"' in client.get("/facts/F1").text
    export = client.get(f"{draft}/export")
    assert export.headers["content-disposition"].endswith("%E8%AE%A1%E5%88%92%20%22a%2Fb%22.md")
    assert "## When\n\nAs agreed [^F1]. It rained." in export.text
    assert panel.client("ana").post(f"{draft}/delete", json={}).status_code == 404
    send("delete")
    assert client.get(draft).status_code == 404


def test_a_stream_stops_when_its_reader_loses_a_channel(model, panel, team):
    def lose_the_channel(_request):
        team.record(replace(CHANNELS[2], members=frozenset({"ana"})))
        return "The offer is 92k."

    model.will(lose_the_channel)
    client = panel.client("bo")
    draft = client.post("/drafts/create", json={"title": "Offers"}).json()["go"]
    streamed = client.post(f"{draft}/write", json={"task": "continue"}).text
    assert "What you may read has changed" in streamed and "92k" not in streamed
    assert team.scalar(select(llm_usage.c.calls)) == 1


def test_the_operator_adds_a_fact_of_their_own(panel, team):
    added = panel.client().post("/facts/remember", json={"statement": "The lighthouse has 212 steps."})
    assert added.json()["go"] == "/facts/F1"
    assert (len(team.facts()), team.facts("ana")) == (1, [])
