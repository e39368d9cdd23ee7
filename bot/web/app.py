"""Every address of the panel."""

from functools import partial

from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from bot.web.endpoints import FormHandler, run_action, show_page, take_form
from bot.web.guard import Guard
from bot.web.live import keep_current
from bot.web.pages import ask, changes, desk, drafts, entities, fact, facts, graph, health, review, timeline
from bot.web.rendering import render_signed_out
from bot.web.sessions import sign_in, sign_out
from bot.web.visit import Action, Page, View, Visit
from memory.bootstrap import Memory
from memory.errors import NotFoundError


def _missing(_visit: Visit) -> View:
    raise NotFoundError("There is no such page.")


PAGES: dict[str, Page] = {
    "/": ask.page,
    "/facts": facts.page,
    "/facts/{label}": fact.page,
    "/entities": entities.page,
    "/entities/card": entities.card,
    "/graph": graph.page,
    "/timeline": timeline.page,
    "/drafts": drafts.page,
    "/drafts/{draft}": desk.page,
    "/drafts/{draft}/export": drafts.export,
    "/review": review.page,
    "/changes": changes.page,
    "/health": health.page,
    "/{anything_else:path}": _missing,
}
ACTIONS: dict[str, Action] = {
    "/narration": ask.narration,
    "/facts/remember": facts.remember,
    "/facts/{label}/{verdict}": fact.rule_on,
    "/entities/edit": entities.edit,
    "/entities/undo": entities.undo,
    "/entities/{ruling}": entities.pair,
    "/drafts/create": drafts.create,
    "/drafts/{draft}/rename": drafts.rename,
    "/drafts/{draft}/delete": drafts.delete,
    "/drafts/{draft}/arrange": drafts.arrange,
    "/drafts/{draft}/save": drafts.save,
    "/drafts/{draft}/accept": drafts.accept,
    "/drafts/{draft}/write": drafts.write,
    "/health/retry": health.retry,
}


def create_app(memory: Memory) -> ASGIApp:
    forms: dict[str, FormHandler] = {
        "/sign-in": lambda request, form: sign_in(memory, request, form.get("link", "")),
        "/sign-out": lambda request, _form: sign_out(memory, request),
        **{path: partial(run_action, memory, action) for path, action in ACTIONS.items()},
    }
    routes: list[BaseRoute] = [
        Mount("/static", StaticFiles(packages=[("bot.web", "static")])),
        Route("/sign-in", lambda _request: HTMLResponse(render_signed_out())),
        *(Route(path, partial(take_form, handle), methods=["POST"]) for path, handle in forms.items()),
        *(Route(path, partial(show_page, memory, page)) for path, page in PAGES.items()),
        *(WebSocketRoute(path, partial(keep_current, memory, page)) for path, page in PAGES.items()),
    ]
    return Guard(Starlette(routes=routes), memory.settings.panel)
