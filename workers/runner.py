"""Runs the jobs in this process, each in a thread of its own, so that a slow one holds up no other."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from memory.bootstrap import Memory
from memory.errors import TeamloreError
from workers.jobs import JOBS, Job

SECONDS_TO_FINISH = 20
LONGEST_PAUSE_SECONDS = 10

logger = logging.getLogger(__name__)


class Runner:
    """A job works until it finds nothing to do. Then it sleeps until its own timer, or else `wake`."""

    def __init__(self, memory: Memory, jobs: Sequence[Job] = JOBS, *, has_timers: bool = True) -> None:
        self.jobs = jobs
        self.done: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self._memory = memory
        self._has_timers = has_timers
        self._alarms = {job.name: threading.Event() for job in jobs}
        self._stopping = threading.Event()

    def wake(self, name: str) -> None:
        # During an upgrade, beat may know a job that this worker does not.
        if name in self._alarms:
            self._alarms[name].set()

    @contextmanager
    def running(self) -> Iterator[None]:
        """On the way out, steps under way get a while to finish. After that, their leases lapse."""
        threads = [threading.Thread(target=self._run, args=(j,), name=j.name, daemon=True) for j in self.jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for alarm in self._alarms.values():
                alarm.set()
            deadline = time.monotonic() + SECONDS_TO_FINISH
            for thread in threads:
                thread.join(max(deadline - time.monotonic(), 0))

    def _run(self, job: Job) -> None:
        alarm, pause = self._alarms[job.name], 1
        while not self._stopping.is_set():
            try:
                found = job.step(self._memory)
            except Exception as error:
                self.failures[job.name] += 1
                _log_failure(job, error)
                self._stopping.wait(pause)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
                continue
            self.done[job.name] += found
            pause = 1
            if not found:
                alarm.wait(job.every_seconds if self._has_timers else None)
                alarm.clear()


def _log_failure(job: Job, error: Exception) -> None:
    if isinstance(error, TeamloreError):
        logger.warning("The job %s will try again: %s", job.name, error)
    elif isinstance(error, OperationalError):
        cause = getattr(error.orig, "sqlite_errorname", type(error.orig).__name__)
        logger.warning("The job %s will try again: the store is away or full (%s).", job.name, cause)
    else:
        logger.error("The job %s failed, and will try again.", job.name, exc_info=error)
