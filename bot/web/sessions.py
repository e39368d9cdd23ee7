"""Signing in and out."""

from datetime import timedelta

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from memory.access.passes import end_session, is_unused_link, redeem_link, session_viewer
from memory.access.viewer import Viewer
from memory.bootstrap import Memory
from memory.errors import NotAllowedError


class SignedOutError(NotAllowedError):
    pass


def current_viewer(memory: Memory, request: HTTPConnection) -> Viewer:
    session = request.cookies.get(_cookie_name(memory, request), "")
    with memory.store.read() as connection:
        viewer = session_viewer(connection, memory.settings, session)
    if viewer is None:
        raise SignedOutError("You are signed out. Ask for a new link to carry on.")
    return viewer


def sign_in(memory: Memory, request: HTTPConnection, link: str) -> Response:
    lasts = timedelta(hours=memory.settings.panel.session_hours)
    session = None
    # A stranger's guess must not take a turn among the writers.
    with memory.store.read() as connection:
        is_unused = is_unused_link(connection, link)
    if is_unused:
        with memory.store.write() as connection:
            session = redeem_link(connection, link, lasts)
    if session is None:
        raise SignedOutError("This link has expired, or was used already. Ask for a new one.")
    return _with_cookie(memory, request, session, lasts)


def sign_out(memory: Memory, request: HTTPConnection) -> Response:
    current_viewer(memory, request)
    with memory.store.write() as connection:
        end_session(connection, request.cookies[_cookie_name(memory, request)])
    return _with_cookie(memory, request, "", timedelta())


def _with_cookie(memory: Memory, request: HTTPConnection, session: str, lasts: timedelta) -> Response:
    response = JSONResponse({"go": "/"})
    response.set_cookie(
        _cookie_name(memory, request),
        session,
        max_age=int(lasts.total_seconds()),
        secure=_is_https(memory, request),
        httponly=True,
        samesite="strict",
    )
    return response


def _cookie_name(memory: Memory, request: HTTPConnection) -> str:
    """A host's ports share their cookies, so each panel has its own name."""
    return f"{'__Host-' if _is_https(memory, request) else ''}teamlore-{memory.settings.panel.port}"


def _is_https(memory: Memory, request: HTTPConnection) -> bool:
    return memory.settings.panel.origins[request.headers["host"].lower()].startswith("https:")
