import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from bot.terminal.main import teamlore, turn_off_telemetry
from config.settings import Settings
from memory.bootstrap import Memory
from memory.verify import find_faults
from tests.support.model_server import ModelServer
from tests.support.servers import Postgres
from tests.support.team import Team

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
turn_off_telemetry()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test meets a developer's own settings, `.env` file or store."""
    for name in [name for name in os.environ if name.startswith("TEAMLORE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TEAMLORE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def database(request):
    """SQLite, unless the test uses `both_databases`."""
    if "both_databases" in request.fixturenames:
        request.getfixturevalue("both_databases")


@pytest.fixture(params=["sqlite", "postgres"])
def both_databases(request, monkeypatch, home):
    if request.param == "postgres":
        monkeypatch.setenv("TEAMLORE_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return request.param


@pytest.fixture
def model(home, monkeypatch):
    """A scripted LLM. Ask for it before `memory` or `team`."""
    server = ModelServer()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def memory(home, database):
    """Whatever a test does, the store must be sound afterwards."""
    memory = Memory(Settings())
    yield memory
    with memory.store.read() as connection:
        faults = list(find_faults(connection))
    memory.close()
    assert faults == []


@pytest.fixture
def team(memory):
    return Team(memory)


@pytest.fixture
def cli():
    def run(*arguments, stdin=None):
        return CliRunner().invoke(teamlore, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return run
