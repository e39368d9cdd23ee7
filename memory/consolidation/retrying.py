"""Reads failed windows again, and waits out an outage with one tiny request at a time."""

import logging
from datetime import timedelta

from sqlalchemy import select, update

from memory.bootstrap import Memory
from memory.consolidation.pipeline import consolidate_next
from memory.db.columns import now
from memory.diary.tables import WindowState, windows
from memory.errors import ModelError

PROBE_EVERY = timedelta(seconds=30)

logger = logging.getLogger(__name__)


def retry_failed(memory: Memory) -> int:
    """Returns how many windows it took. An outage uses up no attempts, so their waits stay short."""
    began = now()
    is_failed, is_due = windows.c.state == WindowState.FAILED, windows.c.ready_at <= began
    with memory.store.read() as connection:
        if not connection.scalar(select(windows.c.id).where(is_failed, is_due).limit(1)):
            return 0
    try:
        memory.embed(["hello"])
        if memory.llm:
            memory.llm.probe()
    except ModelError as error:
        logger.info("The failed windows wait: %s", error)
        unheld = update(windows).where(is_failed, windows.c.lease.is_(None) | is_due)
        with memory.store.write() as connection:
            connection.execute(unheld.values(lease=None, ready_at=began + PROBE_EVERY))
        return 0
    return consolidate_next(memory, WindowState.FAILED).claimed
