"""What `teamlore doctor` checks besides the chat platforms. Each fault comes with its fix."""

import os
import shlex
import shutil
from collections.abc import Iterator

import redis
from sqlalchemy import func, select

from bot.commands.diagnoses import Diagnosis
from bot.commands.wording import counted
from config.settings import Settings
from memory.bootstrap import Memory
from memory.consolidation.interface import Teammate, Window, WindowMessage
from memory.db.columns import now
from memory.diary.tables import WindowState, windows
from memory.errors import BadInputError, ModelError
from memory.index.chroma_client import ChromaError
from workers.celery_app import REDIS_SECONDS, redis_url
from workers.drain import seconds_overdue

MIN_FREE_BYTES = 200 * 10**6
MAX_OVERDUE_SECONDS = 600


def check_folder(settings: Settings) -> Iterator[Diagnosis]:
    home = settings.home.expanduser()
    if not home.is_dir():
        return
    free = shutil.disk_usage(home).free
    detail = f"{home}, {free / 1e9:,.1f} GB free"
    if free < MIN_FREE_BYTES:
        yield Diagnosis("Data folder", detail, "Free some space, or move it and set TEAMLORE_HOME.")
    elif os.name == "posix" and home.stat().st_mode & 0o077:
        yield Diagnosis(
            "Data folder", f"{home} is open to other users", f"Run: chmod 700 {shlex.quote(str(home))}"
        )
    else:
        yield Diagnosis("Data folder", detail)


def check_redis(settings: Settings) -> Iterator[Diagnosis]:
    if settings.redis_url is None:
        return
    try:
        with redis.Redis.from_url(redis_url(settings), socket_timeout=REDIS_SECONDS) as client:
            client.ping()
    except BadInputError as error:
        yield Diagnosis("Redis", "its URL is not valid", str(error))
    except redis.AuthenticationError:
        yield Diagnosis("Redis", "refused the password", "Correct it in TEAMLORE_REDIS_URL.")
    except (redis.RedisError, ValueError):
        yield Diagnosis("Redis", "does not answer", "Start Redis, or correct TEAMLORE_REDIS_URL.")
    else:
        yield Diagnosis("Redis", "answers")


def check_chroma(memory: Memory) -> Iterator[Diagnosis]:
    if memory.chroma is None:
        return
    try:
        memory.chroma.client.version()
    except ChromaError as error:
        yield Diagnosis(
            "Chroma", str(error), "Start it, or correct TEAMLORE_CHROMA_URL. Search works meanwhile."
        )
        return
    with memory.store.read() as connection:
        yield Diagnosis("Chroma", f"answers, {counted(memory.chroma.lag(connection), 'change')} behind")


def check_work(memory: Memory) -> Iterator[Diagnosis]:
    with memory.store.read() as connection:
        overdue = seconds_overdue(connection)
        failed = connection.scalar(select(func.count()).where(windows.c.state == WindowState.FAILED))
    if overdue > MAX_OVERDUE_SECONDS:
        commands = (
            "`teamlore beat` and a `teamlore worker`" if memory.settings.redis_url else "`teamlore serve`"
        )
        detail = f"messages have waited {overdue / 60:,.0f} minutes to be read"
        yield Diagnosis("Work", detail, f"Run {commands}. After a large backfill, give it time.")
    elif failed:
        fix = "`teamlore status` says why, and `teamlore retry` tries again."
        yield Diagnosis("Work", f"{counted(failed, 'conversation')} could not be read", fix)
    else:
        yield Diagnosis("Work", "nothing is overdue")


def check_embedder(memory: Memory) -> Iterator[Diagnosis]:
    try:
        dimensions = memory.embed(["hello"]).shape[1]
    except ModelError as error:
        yield Diagnosis("Embedder", str(error), "Check the TEAMLORE_EMBED_ settings.")
    else:
        yield Diagnosis("Embedder", f"{memory.settings.embed.model}, {dimensions} dimensions")


def check_local_model(memory: Memory) -> Iterator[Diagnosis]:
    greeting = WindowMessage(1, Teammate(1, "doctor", "Doctor"), now(), "We will say hello on Mondays.")
    try:
        extractor = memory.extractor(local_only=True)
        extractor.extract([Window(1, 1, "general", (greeting,))])
    except ModelError as error:
        yield Diagnosis("Local model", str(error), "Install teamlore again.")
    else:
        yield Diagnosis("Local model", extractor.name)


def check_llm(memory: Memory) -> Iterator[Diagnosis]:
    if memory.llm is None:
        yield Diagnosis("LLM", "none is set; the local model finds the facts")
        return
    try:
        memory.llm.probe()
    except ModelError as error:
        yield Diagnosis(
            "LLM", str(error), "Check TEAMLORE_LLM_MODEL, TEAMLORE_LLM_API_KEY and TEAMLORE_LLM_API_BASE."
        )
    else:
        yield Diagnosis("LLM", f"{memory.llm.model} answers")
