"""The services of docker-compose.yml, run natively on loopback with its own commands and health check."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from config.settings import Settings
from memory.bootstrap import Memory
from tests.support.servers import Chroma, Postgres, Process, Redis, free_port

COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"
TEAMLORE = Path(sys.executable).parent / "teamlore"


def compose_services():
    return yaml.safe_load(COMPOSE_FILE.read_text())["services"]


class Service(Process):
    """A long-running teamlore command, with ports of its own."""

    def __init__(self, arguments, log, environment):
        self.health_port = free_port()
        ports = {"TEAMLORE_HEALTH_PORT": str(self.health_port), "TEAMLORE_PANEL_PORT": str(free_port())}
        self.environment = environment | ports
        self._http = httpx.Client(
            base_url=f"http://127.0.0.1:{self.health_port}", timeout=60, trust_env=False
        )
        super().__init__([TEAMLORE, *arguments], log, env=self.environment, cwd=log.parent)

    def get(self, path):
        return self._http.get(path)

    def is_healthy(self):
        try:
            return self.get("/healthz").is_success
        except httpx.TransportError:
            return False

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").text)
        return next(s.value for f in families for s in f.samples if (s.name, s.labels) == (name, labels))


class Stack(ExitStack):
    """`memory` is for looking into the store."""

    def __init__(self, folder, environment):
        super().__init__()
        self.folder, self._services = folder, compose_services()
        with ExitStack() as started:
            self.redis = Redis(folder, *self._services["redis"]["command"][1:])
            started.callback(self.redis.kill)
            self.postgres = Postgres()
            started.callback(self.postgres.remove)
            self.chroma = Chroma(folder)
            started.callback(self.chroma.kill)
            self.environment = self._on_loopback(self._services["serve"]["environment"]) | environment
            (self.serve,), self.workers, (self.beat,) = (
                self._start(name, started) for name in ("serve", "worker", "beat")
            )
            self.memory = Memory(Settings(_env_file=None, **self._addresses))
            started.callback(self.memory.close)
            self.push(started.pop_all())

    @property
    def services(self):
        return [self.serve, *self.workers, self.beat]

    def wait_until_healthy(self):
        for service in self.services:
            service.wait_until(service.is_healthy)

    def passes_health_check(self, service):
        _, _, *arguments = self._services["serve"]["healthcheck"]["test"]
        return subprocess.run([sys.executable, *arguments], env=service.environment).returncode == 0

    def run(self, *arguments):
        """As `docker compose exec serve teamlore ...` would."""
        command = [TEAMLORE, *arguments]
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def logs(self):
        return "".join(service.log.read_text() for service in self.services)

    def _on_loopback(self, composed):
        self._addresses = {
            "home": str(self.folder / "home"),
            "database_url": self.postgres.new_database(),
            "redis_url": self.redis.url,
            "chroma_url": self.chroma.url,
        }
        local = self._addresses | {"health_host": "127.0.0.1", "panel_host": "127.0.0.1"}
        local = {f"TEAMLORE_{name.upper()}": value for name, value in local.items()}
        assert local.keys() <= composed.keys()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TEAMLORE_")}
        return inherited | composed | local

    def _start(self, name, started):
        described = self._services[name]
        replicas = []
        for number in range(described.get("deploy", {}).get("replicas", 1)):
            log = self.folder / f"{name}-{number}.log"
            replicas.append(Service(described["command"], log, self.environment))
            started.callback(replicas[-1].kill)
        return replicas
