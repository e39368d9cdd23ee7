import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select, update
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from bot.commands.caller import Caller
from bot.commands.panel import panel as panel_command
from bot.web.app import ACTIONS, PAGES
from bot.web.live import SIGNED_OUT, splices_between
from memory.access.passes import passes
from memory.db.columns import now
from memory.errors import NotAllowedError
from tests.support.team import PEOPLE


def socket_of(panel, client, path="/facts", origin=None):
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    address = panel.origin.replace("http", "ws") + path
    return connect(address, origin=origin or panel.origin, additional_headers={"Cookie": cookie}, proxy=None)


def expire_everything(team):
    with team.memory.store.write() as connection:
        connection.execute(update(passes).values(expires_at=now() - timedelta(seconds=1)))


def test_nothing_answers_without_a_sign_in(panel):
    stranger = panel.stranger()
    assert {stranger.get(re.sub(r"{.*?}", "1", path)).status_code for path in PAGES} == {401}
    assert {stranger.post(re.sub(r"{.*?}", "1", path), json={}).status_code for path in ACTIONS} == {401}
    with pytest.raises(InvalidStatus):
        socket_of(panel, stranger)


def test_a_link_works_once_and_only_its_hash_is_stored(both_databases, panel, team):
    secret = panel.link("bo").partition("#")[2]
    assert secret not in team.scalar(select(passes.c.digest))
    first = panel.stranger().post("/sign-in", json={"link": secret})
    assert "HttpOnly" in first.headers["set-cookie"] and "SameSite=strict" in first.headers["set-cookie"]
    assert panel.stranger().post("/sign-in", json={"link": secret}).status_code == 401


def test_a_link_is_no_session_and_a_session_is_no_link(panel):
    ((name, session),) = panel.client("bo").cookies.items()
    link = panel.link("bo").partition("#")[2]
    assert panel.stranger().get("/", headers={"Cookie": f"{name}={link}"}).status_code == 401
    assert panel.stranger().post("/sign-in", json={"link": session}).status_code == 401


def test_links_and_sessions_expire(panel, team):
    client, secret = panel.client("bo"), panel.link("bo").partition("#")[2]
    expire_everything(team)
    assert client.get("/").status_code == 401
    assert client.post("/sign-in", json={"link": secret}).status_code == 401


def test_signing_out_ends_the_session_itself(panel):
    client = panel.client("bo")
    ((name, session),) = client.cookies.items()
    client.post("/sign-out", json={})
    assert client.get("/", headers={"Cookie": f"{name}={session}"}).status_code == 401


def test_a_channel_gets_no_link(team):
    with pytest.raises(NotAllowedError):
        panel_command(Caller(team.memory, replace(team.viewer("bo"), person_id=None)))


def test_other_hosts_and_origins_are_refused(panel):
    client = panel.client()
    assert client.get("/", headers={"Host": "rebound.example"}).status_code == 403
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null", ""):
        assert (
            client.post("/drafts/create", json={"title": "x"}, headers={"Origin": origin}).status_code == 403
        )
    with pytest.raises(InvalidStatus):
        socket_of(panel, client, origin="http://elsewhere.example")
    assert "No drafts yet" in client.get("/drafts").text


@pytest.fixture
def behind_https(monkeypatch, home):
    monkeypatch.setenv("TEAMLORE_PANEL_URL", "https://lore.example.com")


def test_behind_https_the_cookie_is_secure(behind_https, panel):
    address, _, secret = panel.link("bo").partition("#")
    proxied = {"Host": "lore.example.com", "Origin": "https://lore.example.com"}
    cookie = panel.stranger().post("/sign-in", json={"link": secret}, headers=proxied).headers["set-cookie"]
    assert address == "https://lore.example.com/sign-in"
    assert cookie.startswith("__Host-") and "Secure" in cookie


def test_a_socket_sends_only_what_changed_and_closes_when_its_person_leaves(panel, team):
    team.state("Invoices go out on Mondays.")
    with socket_of(panel, panel.client("cy")) as socket:
        assert "Mondays" in socket.recv(60)
        team.state("The offer is 92k.", channel="leads")
        team.state("Standup moves to ten.")
        increment = socket.recv(60)
        assert "Standup" in increment and "Mondays" not in increment and "92k" not in increment
        team.record(replace(PEOPLE[2], is_active=False))
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(60)
    assert closed.value.rcvd.code == SIGNED_OUT


@given(*[st.lists(st.sampled_from("abcd"), max_size=12)] * 2)
def test_splices_turn_one_page_into_the_next(before, after):
    lines = list(before)
    for start, end, added in splices_between(before, after):
        lines[start:end] = added
    assert lines == after


def test_bad_input_gets_one_plain_refusal(panel):
    client = panel.client()
    for path in (
        "/facts?kind=rumour",
        "/facts?since=0001-01-01",
        "/changes?before=" + "9" * 30,
        "/facts/%00",
    ):
        assert client.get(path).status_code == 422, path
    for body in (
        "not json",
        "[]",
        '{"title": 1}',
        '{"title": "\\ud800"}',
        json.dumps({"title": "x" * 300_000}),
    ):
        refused = client.post("/drafts/create", content=body)
        assert refused.status_code == 422 and refused.json()["refusal"]


def test_the_terminal_says_when_the_port_is_taken_and_still_gives_a_link(panel, cli):
    assert "is in use" in cli("panel").output
    secret = json.loads(cli("panel", "--link", "--as", "cy", "--json").stdout)["url"].partition("#")[2]
    client = panel.stranger()
    client.post("/sign-in", json={"link": secret})
    assert "Cy Okafor" in client.get("/").text
