"""A thread that repeats one step for as long as a bot runs."""

import threading
from collections.abc import Callable

from bot.live.failures import log_failure

IDLE_SECONDS = 1
LONGEST_RETRY_SECONDS = 30
STOP_SECONDS = 5


class Loop:
    """`step` returns whether there may be more to do at once."""

    def __init__(self, doing: str, step: Callable[[], bool]) -> None:
        self._doing, self._step = doing, step
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=doing, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def join(self) -> None:
        """Every step can be repeated, so one that is stuck on the network is left behind."""
        self._thread.join(STOP_SECONDS)

    def _run(self) -> None:
        retry_seconds = 1
        while not self._stopping.is_set():
            try:
                if not self._step():
                    self._woken.wait(IDLE_SECONDS)
                    self._woken.clear()
                retry_seconds = 1
            except Exception as error:
                if not self._stopping.is_set():
                    log_failure(self._doing, error)
                self._stopping.wait(retry_seconds)
                retry_seconds = min(retry_seconds * 2, LONGEST_RETRY_SECONDS)
