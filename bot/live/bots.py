"""Starts and checks whichever platforms are configured. Each SDK is imported only if it is needed."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from bot.commands.diagnoses import Diagnosis
from config.discord import DiscordSettings
from config.slack import SlackSettings
from memory.bootstrap import Memory


@dataclass(frozen=True, slots=True)
class Bots:
    """False when no platform is configured."""

    probes: dict[str, Callable[[], bool]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.probes)


@contextmanager
def start_bots(memory: Memory) -> Iterator[Bots]:
    """The bots run in threads. Leaving stops them, and commits whatever they had heard."""
    from bot.live.capture import Capture

    slack, discord, bots = SlackSettings(), DiscordSettings(), Bots()
    with ExitStack() as running:
        capture = running.enter_context(closing(Capture(memory)))
        if slack.is_wanted:
            from bot.slack.running import run_slack

            bots.probes["slack"] = running.enter_context(run_slack(memory, slack, capture))
        if discord.token:
            from bot.discord.running import run_discord

            bots.probes["discord"] = running.enter_context(run_discord(memory, discord, capture))
        # First of all on leaving: a listener that waits for an unreachable store would hold up the rest.
        running.callback(capture.stop_waiting)
        yield bots


def check_platforms() -> list[Diagnosis]:
    slack, discord = SlackSettings(), DiscordSettings()
    diagnoses: list[Diagnosis] = []
    if slack.is_wanted:
        from bot.slack.checks import check_slack

        diagnoses += check_slack(slack)
    if discord.token:
        from bot.discord.checks import check_discord

        diagnoses += check_discord(discord)
    return diagnoses or [
        Diagnosis("Chat", "No bot is set up. `teamlore setup slack` or `discord` shows how.")
    ]
