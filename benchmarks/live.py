"""Time the live bots: `teamlore serve` in a process of its own, against loopback Slack and Discord.

    python -m benchmarks.live [--seconds 60] [--rate 500] [--history 50000] [--questions 200]

The servers share the machine with the bot, and add no network delay.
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

from benchmarks.seed_team import english_teams, make_seed
from bot.commands.invocation import listed_commands
from config.settings import Settings
from memory.bootstrap import Memory
from memory.capture.tables import scans
from memory.db.columns import now
from memory.diary.tables import messages
from tests.support import discord_guild
from tests.support.discord_server import DiscordServer
from tests.support.live import Diary
from tests.support.loopback import eventually
from tests.support.slack_server import SlackServer
from tests.support.slack_workspace import BOT
from tests.support.stack import Service

CHANNELS = ("CGENERAL", "CSUPPORT", "CLEADS")
DECISION = "We decided to keep audit logs for 90 days."
QUESTIONS = ("how long do we keep audit logs?", "when is the launch?", "who owns the migration?")
ARGUMENTS = {"question": QUESTIONS[0], "reason": "It was never agreed", "text": "Logs are kept for 60 days."}
REPEATS = 10


@contextmanager
def serving() -> Iterator[tuple[SlackServer, DiscordServer, Diary]]:
    with (
        TemporaryDirectory() as folder,
        SlackServer(deadline=3) as slack,
        DiscordServer(deadline=3) as discord,
    ):
        home = Path(folder)
        own = {"TEAMLORE_HOME": folder, "TEAMLORE_CHAT_COMMANDS_PER_MINUTE": "100000"}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TEAMLORE_")}
        diary = Diary(Memory(Settings().embedded_in(home)))
        service = Service(["serve"], home / "log", inherited | own | slack.environment | discord.environment)
        try:
            service.wait_until(service.is_healthy)
            diary.wait_until_caught_up(6)
            yield slack, discord, diary
        finally:
            service.kill()
            diary.memory.close()
        for violation in sorted({*slack.violations, *discord.violations}):
            print(f"The platform would have refused: {violation}")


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

    with serving() as (slack, _, diary):
        slack.ack_seconds.clear()
        took = slack.loop.run(send())
        eventually(lambda: not slack.unacked, 600)
        lost = seconds * rate - diary.count(messages)
        print(f"Capture: {seconds * rate:,} events at {seconds * rate / took:.0f}/s, {lost} lost")
        print(f"Acknowledgement: {spread(list(slack.ack_seconds.values()), 99)}")


def recall_during_backfill(texts: list[str], history: int, questions: int) -> None:
    with serving() as (slack, _, diary):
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


def each_command() -> None:
    with serving() as (slack, discord, diary):
        slack_fact = diary.make_fact(slack.say("UBO", DECISION))
        discord_fact = diary.make_fact(discord.say(discord_guild.BO, DECISION))
        grouped = {option["name"] for option in discord.commands[-1]["options"]}
        print(f"{'Median':<14}{'Slack':>9}{'Discord':>10}")
        for command in listed_commands():
            names = [parameter.name for parameter in command.parameters if not parameter.is_optional]
            path = command.name if command.is_top_level else f"lore {command.name}"
            typed = " ".join([f"/{path}", *arguments(names, slack_fact).values()])
            options = arguments(names, discord_fact)
            if not command.is_top_level and command.name not in grouped:
                path, options = "lore other", {"command": " ".join([command.name, *options.values()])}
            # A verdict takes effect once; its repeats would only time a refusal.
            repeats = range(1 if command.is_for_admins else REPEATS)
            in_slack = [timed(slack.command, "UANA", typed) for _ in repeats]
            in_discord = [timed(discord.command, discord_guild.ANA, path, **options) for _ in repeats]
            slack_ms, discord_ms = np.median([in_slack, in_discord], axis=1) * 1000
            print(f"{command.name:<14}{slack_ms:6.0f} ms{discord_ms:7.0f} ms")


def arguments(names: list[str], fact: str) -> dict[str, str]:
    return {name: fact if name == "id" else ARGUMENTS.get(name, "audit logs") for name in names}


def timed(action: Callable[..., object], /, *given: str, **named: str) -> float:
    began = time.perf_counter()
    action(*given, **named)
    return time.perf_counter() - began


def spread(seconds: list[float], percentile: int) -> str:
    median, high = np.percentile(seconds, [50, percentile]) * 1000
    return f"median {median:.0f} ms, p{percentile} {high:.0f} ms, slowest {max(seconds) * 1000:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("seconds", 60), ("rate", 500), ("history", 50_000), ("questions", 200)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--only", choices=("capture", "recall", "commands"))
    asked = parser.parse_args()
    texts = [post.text for post in make_seed(5000, 1, english_teams()).posts if post.text.strip()]
    if asked.only in (None, "capture"):
        capture(texts, asked.seconds, asked.rate)
    if asked.only in (None, "recall"):
        recall_during_backfill(texts, asked.history, asked.questions)
    if asked.only in (None, "commands"):
        each_command()


if __name__ == "__main__":
    main()
