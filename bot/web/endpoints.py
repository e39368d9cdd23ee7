"""Turns pages and actions into responses. Nothing here runs without a signed-in viewer."""

import json
import logging
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import asdict
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from bot.commands.refusals import explain
from bot.web.rendering import render, render_page, render_signed_out
from bot.web.sessions import SignedOutError, current_viewer
from bot.web.visit import Action, Done, Download, Page, Piece, View, Visit
from memory.bootstrap import Memory
from memory.diary.masking import storable
from memory.errors import BadInputError, NotAllowedError, NotFoundError, RefusedChangeError, StaleChangeError

MAX_FORM_BYTES = 200_000
STATUSES: dict[type[Exception], int] = {
    SignedOutError: 401,
    NotAllowedError: 403,
    NotFoundError: 404,
    StaleChangeError: 409,
    RefusedChangeError: 422,
    BadInputError: 422,
}

Fields = Mapping[str, str]
FormHandler = Callable[[Request, Fields], Response]

logger = logging.getLogger(__name__)


class _Stream(StreamingResponse):
    """JSON Lines. A model's stream writes to the ledger as it closes, so that is never left to the collector,
    which may run inside another write."""

    def __init__(self, events: Generator[Fields, None, None]) -> None:
        lines = (json.dumps(event) + "\n" for event in events)
        super().__init__(lines, media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await run_in_threadpool(self._events.close)


def visit_of(memory: Memory, request: HTTPConnection, form: Fields | None = None) -> Visit:
    given = {**request.query_params, **(form or {}), **request.path_params}
    cleaned = {name: storable(value) for name, value in given.items()}
    return Visit(memory, current_viewer(memory, request), request.url.path, cleaned)


def show_page(memory: Memory, page: Page, request: HTTPConnection) -> Response:
    try:
        visit = visit_of(memory, request)
    except Exception as error:
        refusal, status = _refusal(error)
        return HTMLResponse(render_signed_out("" if status == 401 else refusal), status)
    try:
        shown = page(visit)
        if isinstance(shown, Download):
            attachment = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(shown.name, safe='')}"}
            return Response(shown.markdown, media_type="text/markdown", headers=attachment)
        return HTMLResponse(render_page(visit, shown))
    except Exception as error:
        refusal, status = _refusal(error)
        return HTMLResponse(render_page(visit, View("refusal", "Nothing to show", refusal=refusal)), status)


def run_action(memory: Memory, action: Action, request: Request, form: Fields) -> Response:
    visit = visit_of(memory, request, form)
    result = action(visit)
    if isinstance(result, Done):
        return JSONResponse(asdict(result))
    return _Stream(_streamed(visit, request, result))


async def take_form(handle: FormHandler, request: Request) -> Response:
    try:
        return await run_in_threadpool(handle, request, await _form_of(request))
    except Exception as error:
        refusal, status = _refusal(error)
        return JSONResponse({"refusal": refusal}, status)


async def _form_of(request: Request) -> Fields:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise BadInputError(f"A form holds at most {MAX_FORM_BYTES:,} bytes.")
    try:
        return TypeAdapter(dict[str, str]).validate_json(body)
    except ValidationError:
        raise BadInputError("A form is a JSON object of strings.") from None


def _streamed(visit: Visit, request: Request, pieces: Iterator[Piece]) -> Generator[Fields, None, None]:
    try:
        for piece in pieces:
            if not current_viewer(visit.memory, request).channel_ids >= visit.viewer.channel_ids:
                raise NotAllowedError("What you may read has changed. Ask again.")
            yield {"html": render(visit, piece.view)} if piece.view else {"text": piece.text}
    except Exception as error:
        yield {"refusal": _refusal(error)[0]}


def _refusal(error: Exception) -> tuple[str, int]:
    if (refusal := explain(error)) is None:
        logger.error("A panel request failed.", exc_info=error)
        return "teamlore met a fault of its own. Its log says where.", 500
    return refusal, next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 503)
