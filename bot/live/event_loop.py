"""An asyncio loop in a thread of its own, for the SDKs' sockets. The rest of teamlore blocks."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")
STOP_SECONDS = 10


class EventLoop:
    def __init__(self, name: str) -> None:
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        """From any thread but the loop's own."""
        if self._closing.is_set():
            work.close()
            raise RuntimeError("The event loop has stopped.")
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def close(self) -> None:
        """Cancels whatever is still running."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(STOP_SECONDS)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())
