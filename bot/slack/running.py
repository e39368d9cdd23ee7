"""Starts and stops the Slack bot."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

from bot.live.capture import Capture
from bot.live.event_loop import EventLoop
from bot.live.workspace import COMMAND_THREADS, LiveWorkspace
from bot.slack.app import Installation, build_app
from bot.slack.events import SlackEvents
from bot.slack.interactions import SlackInteractions
from bot.slack.receivers import HttpReceiver, SocketReceiver
from bot.slack.team import SlackTeam
from config.slack import SlackSettings
from memory.bootstrap import Memory
from memory.errors import BadInputError

# Each listener waits for its event's commit, so this is also the largest batch.
LISTENER_THREADS = 128


@contextmanager
def run_slack(memory: Memory, settings: SlackSettings, capture: Capture) -> Iterator[Callable[[], bool]]:
    """Yields a test of whether it is connected."""
    if missing := missing_setting(settings):
        raise BadInputError(f"Set {missing}. `teamlore setup slack` says where to find it.")
    teams = {
        team.workspace.external_id: team for team in (SlackTeam(settings, t) for t in settings.bot_tokens)
    }
    with ExitStack() as running:
        loop = running.enter_context(closing(EventLoop("slack")))
        commands = running.enter_context(ThreadPoolExecutor(COMMAND_THREADS, "slack command"))
        listeners = running.enter_context(ThreadPoolExecutor(LISTENER_THREADS, "slack listener"))
        installed = {id_: _install(memory, team, capture, commands, running) for id_, team in teams.items()}

        def on_connect() -> None:
            for installation in installed.values():
                installation.live.roster.after_gap()

        secret = None if settings.app_token else settings.signing_secret
        app = build_app(installed, commands, secret.get_secret_value() if secret else None)
        receiver = (HttpReceiver if secret else SocketReceiver)(app, listeners, on_connect)
        running.callback(lambda: loop.run(receiver.stop()))
        loop.run(receiver.start(settings))
        yield receiver.is_connected


def missing_setting(settings: SlackSettings) -> str | None:
    if not settings.bot_tokens:
        return "TEAMLORE_SLACK_BOT_TOKEN"
    return None if settings.app_tokens or settings.signing_secret else "TEAMLORE_SLACK_APP_TOKEN"


def _install(
    memory: Memory, team: SlackTeam, capture: Capture, commands: Executor, running: ExitStack
) -> Installation:
    # A message is stored with names in place of its mentions, so they must be known before the first one.
    team.people()
    team.channels()
    live = LiveWorkspace(memory, team, capture)
    running.callback(live.join)
    running.callback(team.api.stopping.set)
    running.callback(live.stop)
    interactions = SlackInteractions(team, live.dispatcher, memory.settings.chat)
    return Installation(team, live, SlackEvents(team, live, commands), interactions)
