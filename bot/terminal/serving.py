"""`teamlore serve`."""

import gc
import logging
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

import click
from prometheus_client.registry import Collector
from sqlalchemy.exc import SQLAlchemyError

from bot.live.bots import start_bots
from bot.service.health import serving_health, store_answers
from bot.service.logs import start_logging
from bot.service.metrics import JobsCollector, StoreCollector
from bot.terminal.options import caller_for, open_memory
from bot.web.server import start_panel
from config.service import HealthSettings, LogSettings
from memory.backup.restore import count_restores
from memory.bootstrap import Memory
from memory.errors import ModelError
from memory.llm.provider import load_litellm
from memory.recall.funnel import recall
from memory.recall.question import Question
from workers.runner import Runner

SECONDS_BETWEEN_LOOKS = 0.5

logger = logging.getLogger(__name__)


@click.command()
def serve() -> None:
    """With TEAMLORE_REDIS_URL set, the background work is left to `teamlore worker`.

    Ctrl-C or SIGTERM stops it cleanly; a second one stops it at once. Nothing is lost either way.
    """
    start_logging(LogSettings())
    # SQLite gives up the interpreter at every row, and by default a busy job then keeps it for 5 ms.
    sys.setswitchinterval(0.0005)
    memory = open_memory()
    ready, stop = threading.Event(), _stop_signal()
    runner = None if memory.settings.redis_url else Runner(memory)
    collectors: list[Collector] = [StoreCollector(memory), *([JobsCollector(runner)] if runner else [])]
    checks: dict[str, Callable[[], bool]] = {
        "started": ready.is_set,
        "store": lambda: store_answers(memory.store),
    }
    # Parts stop in reverse, so the bots take no more messages while the jobs finish.
    with ExitStack() as parts:
        parts.enter_context(serving_health(HealthSettings(), checks, collectors))
        if runner:
            parts.enter_context(runner.running())
        parts.enter_context(start_panel(memory))
        logger.info("The panel is at %s. `teamlore panel --link` signs you in.", memory.settings.panel.origin)
        # After a restore the bots start again, and so fetch whatever was said since the backup.
        while not stop.is_set():
            restores = count_restores(memory.store)
            with start_bots(memory) as bots:
                checks |= bots.probes
                if not bots:
                    logger.warning("No bot is set up, so no chat is recorded. See `teamlore setup`.")
                _warm_up(memory)
                gc.freeze()  # or every full collection walks all that was imported, while events wait
                ready.set()
                logger.info("Ready. Facts are found %s.", "here" if runner else "by `teamlore worker`")
                if memory.llm:
                    load_litellm()  # takes seconds, which the first question should not
                _wait_for_restore(memory, restores, stop)
                logger.info(
                    "Stopping." if stop.is_set() else "A backup was restored. Starting the bots again."
                )


def _wait_for_restore(memory: Memory, restores: int, stop: threading.Event) -> None:
    while not stop.wait(SECONDS_BETWEEN_LOOKS):
        with suppress(SQLAlchemyError):  # an outage, which the health check reports
            if count_restores(memory.store) != restores:
                return


def _stop_signal() -> threading.Event:
    stop = threading.Event()

    def on_signal(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    return stop


def _warm_up(memory: Memory) -> None:
    """Loads what a question or a `remember` needs, so that the first one is as quick as the rest."""
    try:
        recall(memory, caller_for(memory).viewer, Question("What did we decide?"))
        memory.extractor(local_only=True).extract([])
    except ModelError as error:
        logger.warning("Messages are recorded, but commands may fail: %s", error)
