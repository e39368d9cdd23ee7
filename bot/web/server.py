"""Runs the panel in a thread."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from bot.web.app import create_app
from config.panel import PanelSettings
from memory.bootstrap import Memory
from memory.errors import BadInputError

SECONDS_TO_FINISH_REQUESTS = 3
MAX_SOCKET_MESSAGE_BYTES = 1024  # the browser has nothing to say on it


@contextmanager
def start_panel(memory: Memory) -> Iterator[None]:
    """The port is open on entry."""
    config = uvicorn.Config(
        create_app(memory),
        log_config=None,
        access_log=False,  # addresses hold people's questions
        lifespan="off",
        server_header=False,
        ws="websockets-sansio",
        ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
        timeout_graceful_shutdown=SECONDS_TO_FINISH_REQUESTS,
    )
    server = uvicorn.Server(config)
    with _listen(memory.settings.panel) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), name="panel", daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(2 * SECONDS_TO_FINISH_REQUESTS)


def _listen(settings: PanelSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise BadInputError(
            f"Port {settings.port} is in use. If teamlore is running already, `teamlore panel --link` "
            "signs you in; otherwise set TEAMLORE_PANEL_PORT."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
