"""`teamlore worker` and `beat`."""

import logging

import click

from bot.service.health import serving_health, store_answers
from bot.service.logs import start_logging
from bot.service.metrics import JobsCollector
from bot.terminal.options import open_memory
from config.service import HealthSettings, LogSettings
from config.settings import Settings
from workers.celery_app import Pulse, build_app, run_beat, run_worker
from workers.runner import Runner

logger = logging.getLogger(__name__)


@click.command()
def worker() -> None:
    """Start as many as you like, on any machine that reaches the database and Redis."""
    app, pulse = build_app(Settings()), Pulse()
    start_logging(LogSettings())
    memory = open_memory()
    runner = Runner(memory, has_timers=False)
    checks = {"store": lambda: store_answers(memory.store), "wake_ups": pulse.is_recent}
    with serving_health(HealthSettings(), checks, [JobsCollector(runner)]):
        logger.info("Working. `teamlore beat` must run too.")
        status = run_worker(app, runner, pulse.note)
    click.get_current_context().exit(status)


@click.command()
def beat() -> None:
    """One is enough, and a second does no harm."""
    app, pulse = build_app(Settings()), Pulse()
    start_logging(LogSettings())
    with serving_health(HealthSettings(), {"wake_ups": pulse.is_recent}, []):
        logger.info("Waking the workers.")
        run_beat(app, pulse.note)
