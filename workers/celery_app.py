"""Celery on Redis: beat sends wake-up calls, and workers pass them to their runner.

A call carries a job's name and nothing else. The work is in SQL, so a lost or doubled call is harmless.
"""

import time
from collections.abc import Callable
from urllib.parse import urlsplit

from celery import Celery, signals

from config.settings import Settings
from memory.errors import BadInputError
from workers.jobs import JOBS
from workers.runner import Runner

WAKE_TASK = "teamlore.wake"
CALL_LASTS_SECONDS = 30
REDIS_SECONDS = 5


class Pulse:
    """When a wake-up call last went through Redis."""

    def __init__(self) -> None:
        self._last: float | None = None

    def note(self, **_signal: object) -> None:
        self._last = time.monotonic()

    def is_recent(self) -> bool:
        return self._last is not None and time.monotonic() - self._last < CALL_LASTS_SECONDS


def redis_url(settings: Settings) -> str:
    url = settings.redis_url.get_secret_value() if settings.redis_url else ""
    if not url:
        raise BadInputError("Set TEAMLORE_REDIS_URL. Without Redis, `teamlore serve` does the work itself.")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise BadInputError("TEAMLORE_REDIS_URL must look like redis://:PASSWORD@HOST:6379/0.")
    return url


def build_app(settings: Settings) -> Celery:
    url = redis_url(settings)
    app = Celery("teamlore", broker=url)
    app.conf.update(
        # Celery would otherwise accept any certificate.
        broker_use_ssl={"ssl_cert_reqs": "required"} if url.startswith("rediss:") else False,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "socket_timeout": REDIS_SECONDS,
            "socket_connect_timeout": REDIS_SECONDS,
            "socket_keepalive": True,
        },
        task_default_queue="teamlore",
        task_ignore_result=True,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        beat_scheduler="celery.beat:Scheduler",  # the default keeps a file
        beat_schedule={
            job.name: {
                "task": WAKE_TASK,
                "args": (job.name,),
                "schedule": job.every_seconds,
                "options": {"expires": job.every_seconds + CALL_LASTS_SECONDS},
            }
            for job in JOBS
        },
    )
    # With a receiver here, Celery leaves logging as it finds it.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    return app


def run_worker(app: Celery, runner: Runner, on_call: Callable[[], None]) -> int:
    """Until SIGTERM or Ctrl-C. Returns the exit status."""

    def wake(job: str) -> None:
        on_call()
        runner.wake(job)

    app.task(name=WAKE_TASK, shared=False)(wake)
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    worker = app.Worker(pool_cls="solo", concurrency=1, quiet=True, **alone)
    with runner.running():
        worker.start()
    return int(worker.exitcode or 0)


def run_beat(app: Celery, on_call: Callable[..., None]) -> None:
    """Until SIGTERM or Ctrl-C."""
    signals.after_task_publish.connect(on_call, weak=False)
    app.Beat(quiet=True).run()
