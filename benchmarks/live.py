"""Time the live bots: `teamlore serve` in a process of its own, against the loopback Slack.

    python -m benchmarks.live [--seconds 60] [--rate 500] [--history 50000] [--questions 200]

The server shares the machine with the bot, and adds no network delay.
"""

import argparse
import asyncio
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import select

from benchmarks.seed_team import english_teams, make_seed
from config.settings import Settings
from memory.bootstrap import Memory
from memory.capture.tables import scans
from memory.db.columns import now
from memory.diary.tables import messages
from memory.outbox import outbox
from tests.support.discord_server import DiscordServer
from tests.support.live import Diary
from tests.support.loopback import eventually
from tests.support.slack_server import SlackServer
from tests.support.slack_workspace import BOT
from tests.support.stack import Service

CHANNELS = ("CGENERAL", "CSUPPORT", "CLEADS")
DECISION = "We decided to keep audit logs for 90 days."
QUESTIONS = ("how long do we keep audit logs?", "when is the launch?", "who owns the migration?")


@contextmanager
def serving(home: Path, platform: SlackServer | DiscordServer, channel_count: int) -> Iterator[Diary]:
    """From when the bot has caught up in so many channels."""
    own = {"TEAMLORE_HOME": str(home), "TEAMLORE_CHAT_COMMANDS_PER_MINUTE": "100000"}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TEAMLORE_")}
    diary = Diary(Memory(Settings().embedded_in(home)))
    began = now()
    service = Service(["serve"], home / "log", inherited | own | platform.environment)
    try:
        service.wait_until(service.is_healthy)
        diary.wait_until_caught_up(channel_count, since=began)
        eventually(lambda: not diary.rows(select(outbox).filter_by(taken_at=None)), 600)
        yield diary
    finally:
        service.kill()
        diary.memory.close()
    for violation in sorted(set(platform.violations)):
        print(f"The platform would have refused: {violation}")


@contextmanager
def new_slack() -> Iterator[tuple[SlackServer, Diary]]:
    with (
        TemporaryDirectory() as home,
        SlackServer(deadline=3) as slack,
        serving(Path(home), slack, len(CHANNELS)) as diary,
    ):
        yield slack, diary


def capture(texts: list[str], seconds: int, rate: int) -> None:
    """Events are sent on a schedule, whether or not earlier ones have been acknowledged."""

    async def send() -> float:
        began = time.monotonic()
        for number, text in enumerate(islice(cycle(texts), seconds * rate)):
            await asyncio.sleep(began + number / rate - time.monotonic())
            channel = CHANNELS[number % len(CHANNELS)]
            event = slack.located(slack.team.write("UBO", text, channel), channel)
            await slack.deliver([slack.envelope("events_api", slack.callback(event))])
        return time.monotonic() - began

    with new_slack() as (slack, diary):
        slack.ack_seconds.clear()
        took = slack.loop.run(send())
        eventually(lambda: not slack.unacked, 600)
        lost = seconds * rate - diary.count(messages)
        print(f"Capture: {seconds * rate:,} events at {seconds * rate / took:.0f}/s, {lost} lost")
        print(f"Acknowledgement: {spread(list(slack.ack_seconds.values()), 99)}")


def recall_during_backfill(texts: list[str], history: int, questions: int) -> None:
    with new_slack() as (slack, diary):
        diary.make_fact(slack.say("UBO", DECISION))
        slack.team.add_channel("COLD", "old", {"UBO", BOT})
        for number, text in enumerate(islice(cycle(texts), history)):
            slack.team.write(
                "UBO", text, "COLD", ts=f"{(now() - timedelta(minutes=number + 1)).timestamp():.6f}"
            )
        slack.push({"type": "member_joined_channel", "user": BOT, "channel": "COLD"})
        eventually(lambda: diary.count(messages) > 1)
        times: list[float] = []
        while len(times) < questions and diary.count(scans):
            times.append(
                timed(lambda: slack.command("UCY", f"/recall {QUESTIONS[len(times) % len(QUESTIONS)]}"))
            )
        read = f"{diary.count(messages):,} of {history:,} messages read"
        print(f"/recall during a backfill ({len(times)} questions, {read}): {spread(times, 95)}")


def timed(action: Callable[..., object], /, *given: object) -> float:
    began = time.perf_counter()
    action(*given)
    return time.perf_counter() - began


def spread(seconds: list[float], percentile: int) -> str:
    median, high = np.percentile(seconds, [50, percentile]) * 1000
    return f"median {median:.0f} ms, p{percentile} {high:.0f} ms, slowest {max(seconds) * 1000:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("seconds", 60), ("rate", 500), ("history", 50_000), ("questions", 200)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--only", choices=("capture", "recall"))
    asked = parser.parse_args()
    texts = [post.text for post in make_seed(5000, 1, english_teams()).posts if post.text.strip()]
    if asked.only in (None, "capture"):
        capture(texts, asked.seconds, asked.rate)
    if asked.only in (None, "recall"):
        recall_during_backfill(texts, asked.history, asked.questions)


if __name__ == "__main__":
    main()
