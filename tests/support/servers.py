"""Real servers on free loopback ports."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(condition, seconds=120, pause=0.05):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return value


def require_program(name, *folders):
    """Skips the test without the program, except in CI, where nothing may be skipped."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


class Postgres:
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._programs = Path(require_program("initdb", *debian)).resolve().parent
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.folder = Path(tempfile.mkdtemp(prefix="teamlore-postgres-"))
        self.port = free_port()
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb",
            "--auth=trust",
            "--username=teamlore",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        )
        self.start()

    def start(self):
        options = f"-p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://teamlore@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", self.folder / "data"]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A program that can be killed and started again. Its output gathers in one log."""

    def __init__(self, command, log, **options):
        self.command, self.log, self._options = list(map(str, command)), log, options
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.popen = subprocess.Popen(self.command, stdout=log, stderr=log, **self._options)

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def terminate(self):
        """Returns its exit status."""
        self.popen.terminate()
        return self.popen.wait(120)

    def wait_until(self, condition):
        wait_until(lambda: self.popen.poll() is not None or condition(), seconds=600, pause=0.2)
        assert self.popen.poll() is None, self.log.read_text()


class Redis(Process):
    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [require_program("redis-server"), *options, "--port", self.port, "--bind", "127.0.0.1"]
        super().__init__(command, folder / "redis.log", cwd=folder)

    def start(self):
        super().start()
        self.wait_until(lambda: is_listening(self.port))


class Chroma(Process):
    def __init__(self, folder):
        self.port, self.data = free_port(), folder / "chroma"
        self.url = f"http://127.0.0.1:{self.port}"
        # The `chroma` script spends seconds importing the Python client before it calls this.
        run = "import sys, chromadb_rust_bindings as server; server.cli(['chroma', *sys.argv[1:]])"
        options = ["--path", self.data, "--host", "127.0.0.1", "--port", self.port]
        super().__init__([sys.executable, "-c", run, "run", *options], folder / "chroma.log", cwd=folder)

    def start(self):
        super().start()
        self.wait_until(lambda: is_listening(self.port))

    def wipe(self):
        self.kill()
        shutil.rmtree(self.data)
        self.start()
