"""`/healthz` and `/metrics`."""

import json
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prometheus_client import CollectorRegistry, ProcessCollector, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer
from prometheus_client.registry import Collector
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from config.service import HealthSettings
from memory.db.store import Store
from memory.errors import BadInputError

Checks = Mapping[str, Callable[[], bool]]

logger = logging.getLogger(__name__)


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: object) -> None:
        """A probe every few seconds would bury the log."""


@contextmanager
def serving_health(
    settings: HealthSettings, checks: Checks, collectors: Iterable[Collector]
) -> Iterator[None]:
    if settings.port is None:
        yield
        return
    app = _app(checks, collectors)
    try:
        server = make_server(settings.host, settings.port, app, ThreadingWSGIServer, _QuietHandler)
    except OSError as error:
        raise BadInputError(
            f"Could not listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Each process needs a TEAMLORE_HEALTH_PORT of its own."
        ) from error
    threading.Thread(target=server.serve_forever, name="health", daemon=True).start()
    logger.info("/healthz and /metrics are on http://%s:%d.", settings.host, settings.port)
    with server:
        try:
            yield
        finally:
            server.shutdown()


def store_answers(store: Store) -> bool:
    try:
        with store.read() as connection:
            return bool(connection.scalar(select(1)))
    except SQLAlchemyError:
        return False


def _app(checks: Checks, collectors: Iterable[Collector]) -> WSGIApplication:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    for collector in collectors:
        registry.register(collector)
    metrics: WSGIApplication = make_wsgi_app(registry)

    def app(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] == "/metrics":
            return metrics(request, respond)
        if request["PATH_INFO"] != "/healthz":
            respond("404 Not Found", [("Content-Type", "text/plain")])
            return [b"Try /healthz or /metrics.\n"]
        results = {name: check() for name, check in dict(checks).items()}
        status = "200 OK" if all(results.values()) else "503 Service Unavailable"
        respond(status, [("Content-Type", "application/json")])
        return [json.dumps(results).encode() + b"\n"]

    return app
