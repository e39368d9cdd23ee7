"""Lets threads read their leases side by side, while facts still commit in the order claimed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memory.consolidation.leases import Lease


class Relay:
    def __init__(self) -> None:
        self._claiming = threading.Lock()
        self._last_finished = threading.Event()
        self._last_finished.set()

    @contextmanager
    def leg(self, claim: Callable[[], Lease | None]) -> Iterator[tuple[Lease | None, threading.Event]]:
        """The lease, and an event that is set once the one claimed before it is finished."""
        with self._claiming:
            lease, turn = claim(), self._last_finished
            finished = self._last_finished = threading.Event()
        try:
            yield lease, turn
        finally:
            turn.wait()
            finished.set()
