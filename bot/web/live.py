"""Keeps an open page current. When the logs move it is rendered again, and only changed lines are sent."""

import time
from contextlib import suppress
from difflib import SequenceMatcher

import anyio
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from bot.web.endpoints import show_page
from bot.web.sessions import SignedOutError, current_viewer
from bot.web.visit import Page
from memory.bootstrap import Memory
from memory.db.columns import now
from memory.diary.tables import WindowState, diary_events, windows
from memory.entities.tables import entity_edits
from memory.facts.tables import fact_evolution_log, reports

SECONDS_BETWEEN_LOOKS = 0.5
REST_PER_SECOND_OF_WORK = 10  # so that open pages cannot starve an import
SIGNED_OUT = 4401  # a close code that the browser knows

Splice = tuple[int, int, list[str]]  # the lines from and to, and those that replace them


async def keep_current(memory: Memory, page: Page, socket: WebSocket) -> None:
    watch = _Watch(memory, page, socket)
    try:
        await run_in_threadpool(current_viewer, memory, socket)
        await socket.accept()
        while True:
            started = time.monotonic()
            with suppress(SQLAlchemyError):  # the page stands until the store is back
                if splices := await run_in_threadpool(watch.changes):
                    await socket.send_json(splices)
            rest = max(SECONDS_BETWEEN_LOOKS, REST_PER_SECOND_OF_WORK * (time.monotonic() - started))
            with anyio.move_on_after(min(rest, REST_PER_SECOND_OF_WORK)):
                await socket.receive()  # nothing but a goodbye is expected
                return
    except SignedOutError:
        await socket.close(SIGNED_OUT)
    except WebSocketDisconnect:
        return


def splices_between(before: list[str], after: list[str]) -> list[Splice]:
    """The last first, so that each leaves the others' positions alone."""
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [(start, end, after[low:high]) for step, start, end, low, high in steps[::-1] if step != "equal"]


class _Watch:
    """A change that this viewer cannot see alters no line, so it sends nothing at all."""

    def __init__(self, memory: Memory, page: Page, socket: WebSocket) -> None:
        self._memory = memory
        self._page = page
        self._socket = socket
        self._state: object = None
        self._lines: list[str] = []

    def changes(self) -> list[Splice]:
        state = (current_viewer(self._memory, self._socket), self._pulse())
        if state == self._state:
            return []
        lines = bytes(show_page(self._memory, self._page, self._socket).body).decode().split("\n")
        splices = splices_between(self._lines, lines)
        self._state, self._lines = state, lines
        return splices

    def _pulse(self) -> tuple[object, ...]:
        """Ids become visible in order, so the newest of each log tells whether anything happened."""
        signs = [
            *(select(func.max(table.c.id)) for table in (fact_evolution_log, diary_events, reports)),
            select(func.count()).where(~reports.c.is_closed),
            select(func.count(entity_edits.c.id) + func.count(entity_edits.c.undone_at)),
            select(func.count()).where(windows.c.state == WindowState.PENDING),
            select(func.count()).where(windows.c.state == WindowState.FAILED),
        ]
        with self._memory.store.read() as connection:
            moved = connection.execute(select(*(sign.scalar_subquery() for sign in signs))).one()
        return (*moved, now().minute)  # lag and due dates move with the clock alone
