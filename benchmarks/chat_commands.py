"""Time every chat command, from the platform's event to its reply, on stores from `benchmarks.large_store`.

    python -m benchmarks.chat_commands HOME_1000 HOME_100000

`teamlore serve` runs on a copy, which is handed to the loopback Slack or Discord as its own workspace.
The asker is an admin who reads every channel, and wrote more than anyone.
"""

import argparse
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from benchmarks.live import serving, timed
from bot.commands.invocation import listed_commands
from memory.access.tables import channels, people, workspaces
from memory.capture.tables import coverage
from memory.db.columns import now
from memory.db.store import Store, sqlite_url
from memory.diary.events import Platform
from memory.diary.tables import messages
from memory.entities.tables import mentions
from memory.facts.tables import facts
from memory.facts.vocabulary import Status, fact_label
from tests.support import discord_guild, slack_workspace
from tests.support.discord_server import DiscordServer
from tests.support.slack_server import SlackServer

REPEATS = 7
TYPED = {
    "question": "how long do we keep audit logs?",
    "plan": "we release the new checkout on Friday",
    "reason": "It was never agreed",
    "text": "Logs are kept for 60 days.",
    "role": "security",
    "topic": "billing",
    "action": "start",
}
# These take effect once, and their repeats would only time a refusal.
ONCE = ("remember", "meeting", "invalidate", "correct", "archive", "restore", "pause", "resume")


@dataclass(frozen=True, slots=True)
class Asker:
    command: Callable[[str, dict[str, str]], Any]  # takes its path, as in "lore why", and its options
    press: Callable[[Any, str], Any]


def in_slack(slack: SlackServer, connection: Connection) -> Asker:
    def add_channel(external_id: str, name: str) -> str:
        slack.team.add_channel(external_id, name, {"UANA", slack_workspace.BOT})
        return external_id

    here = _hand_over(connection, Platform.SLACK, slack.team.team_id, "UANA", add_channel)
    return Asker(
        lambda path, options: slack.command("UANA", " ".join([f"/{path}", *options.values()]), here),
        lambda reply, label: slack.press("UANA", reply, label, here),
    )


def in_discord(discord: DiscordServer, connection: Connection) -> Asker:
    guild, ana = discord.guild, discord_guild.ANA
    here = _hand_over(connection, Platform.DISCORD, guild.id, ana, lambda _, name: guild.add_channel(name))

    return Asker(
        lambda path, options: discord.command(ana, path, here, **options),
        lambda reply, label: discord.press(ana, reply, label, here),
    )


def _hand_over(
    connection: Connection, platform: Platform, workspace: str, asker: str, add: Callable[[str, str], str]
) -> str:
    """Returns the busiest channel."""
    connection.execute(update(workspaces).values(platform=platform, external_id=workspace))
    author = _commonest(connection, messages.c.author_id)
    connection.execute(update(people).filter_by(id=author).values(external_id=asker))
    added = {row.id: add(row.external_id, row.name) for row in connection.execute(select(channels)).all()}
    for channel_id, external_id in added.items():
        connection.execute(update(channels).filter_by(id=channel_id).values(external_id=external_id))
    # The loopback has none of this history, and a full scan would take its threads for deleted.
    read = insert(coverage).values(planned_at=now(), fully_planned_at=now())
    connection.execute(read, [{"channel_id": channel_id} for channel_id in added])
    return added[_commonest(connection, messages.c.channel_id)]


def _commonest(connection: Connection, column: Any) -> Any:
    return connection.scalar(select(column).group_by(column).order_by(func.count().desc()).limit(1))


def _timings(asker: Asker, connection: Connection) -> Iterator[tuple[str, list[float]]]:
    active = select(facts.c.id).filter_by(status=Status.ACTIVE).limit(3)
    first, second, third = map(fact_label, connection.scalars(active))
    ids = {"correct": second, "archive": third, "restore": third}
    typed = TYPED | {"entity": _commonest(connection, mentions.c.name)}
    oldest, newest = connection.execute(
        select(func.min(messages.c.said_at), func.max(messages.c.said_at))
    ).one()
    connection.rollback()  # an open read would hold up the erasures

    for name, since in (("a week", newest - timedelta(weeks=1)), ("everything", oldest)):
        recap = partial(asker.command, "recap", {"what": f"all since {since.date()}"})
        yield f"recap of {name}", [timed(recap) for _ in range(REPEATS)]
    for command in listed_commands():
        known = typed | {"id": ids.get(command.name, first)}
        options = {one.name: known[one.name] for one in command.parameters if not one.is_optional}
        path = command.name if command.is_top_level else f"lore {command.name}"
        run = partial(asker.command, path, options)
        yield command.name, [timed(run) for _ in range(1 if command.name in ONCE else REPEATS)]
    answer = asker.command("recall", {"question": TYPED["text"]})
    yield "Share", [timed(asker.press, answer, "Share") for _ in range(REPEATS)]
    for name, label in (("purge", "Erase this channel"), ("forget-me", "Erase my messages")):
        yield f"{name}, confirmed", [timed(asker.press, asker.command(f"lore {name}", {}), label)]


def measure(original: Path, platform: Platform) -> dict[str, list[float]]:
    with (
        TemporaryDirectory() as scratch,
        SlackServer(deadline=3) as slack,
        DiscordServer(deadline=3) as discord,
    ):
        home = shutil.copytree(original, Path(scratch) / "home")
        store = Store(sqlite_url(home))
        with store.write() as connection:
            is_slack = platform is Platform.SLACK
            asker = in_slack(slack, connection) if is_slack else in_discord(discord, connection)
        store.close()
        channel_count = len(slack.team.channels if is_slack else discord.guild.channels)
        with (
            serving(home, slack if is_slack else discord, channel_count) as diary,
            diary.memory.store.read() as connection,
        ):
            return dict(_timings(asker, connection))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("homes", type=Path, nargs="+")
    for home in parser.parse_args().homes:
        slack, discord = (measure(home, platform) for platform in (Platform.SLACK, Platform.DISCORD))
        print(f"{home}: median (slowest) ms in Slack, and in Discord")
        for name in slack:
            cells = (
                f"{median(one) * 1000:6.0f} ({max(one) * 1000:5.0f})" for one in (slack[name], discord[name])
            )
            print(f"  {name:<22}", *cells, flush=True)


if __name__ == "__main__":
    main()
