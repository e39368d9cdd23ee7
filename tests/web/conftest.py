from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from bot.commands.panel import panel as panel_command
from bot.web.server import start_panel
from tests.support.servers import free_port, require_program

PATIENCE_MILLISECONDS = 60_000
QUIET_BROWSER = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


class Panel:
    def __init__(self, team, clients):
        self.team = team
        self.origin = f"http://127.0.0.1:{team.memory.settings.panel.port}"
        self._clients = clients

    def link(self, person=None):
        return panel_command(self.team.caller(person)).data["url"]

    def stranger(self):
        client = httpx.Client(
            base_url=self.origin, headers={"Origin": self.origin}, timeout=60, trust_env=False
        )
        return self._clients.enter_context(client)

    def client(self, person=None):
        client = self.stranger()
        client.post("/sign-in", json={"link": self.link(person).partition("#")[2]}).raise_for_status()
        return client


@pytest.fixture(autouse=True)
def port(home, monkeypatch):
    monkeypatch.setenv("TEAMLORE_PANEL_PORT", str(free_port()))


@pytest.fixture
def panel(team):
    with start_panel(team.memory), ExitStack() as clients:
        yield Panel(team, clients)


@pytest.fixture(scope="module")
def browser():
    program = require_program("chromium")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)


@pytest.fixture
def visit(browser, panel):
    """Opens a page in that person's own browser. No script may fail, and no request may leave the panel."""
    faults = []

    def open_page(person, path="/", *, signs_in=True):
        page = browser.new_page(base_url=panel.origin)
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(panel.origin) or faults.append(sent.url))
        if signs_in:
            cookies = panel.client(person).cookies.items()
            page.context.add_cookies([{"name": n, "value": v, "url": panel.origin} for n, v in cookies])
        page.goto(path)
        if signs_in:
            page.wait_for_selector("#connection.live")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []
