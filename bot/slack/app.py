"""The Bolt app, which hands each request to the workspace that it is for."""

import re
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from slack_bolt import Ack, App, BoltContext, BoltResponse
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

from bot.live.failures import log, log_failure
from bot.live.workspace import LiveWorkspace
from bot.payload import first_problem
from bot.slack.blocks import DIALOG
from bot.slack.events import SlackEvents
from bot.slack.interactions import SlackInteractions
from bot.slack.team import SlackTeam

Body = dict[str, Any]
_ANY = re.compile(".*")


@dataclass(frozen=True, slots=True)
class Installation:
    team: SlackTeam
    live: LiveWorkspace
    events: SlackEvents
    interactions: SlackInteractions


def build_app(installed: Mapping[str, Installation], commands: Executor, signing_secret: str | None) -> App:
    def authorize(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult | None:
        if team_id is None or team_id not in installed:
            return None
        team = installed[team_id].team
        return AuthorizeResult(
            enterprise_id=enterprise_id, team_id=team_id, bot_token=team.api.token, bot_user_id=team.bot_user
        )

    app = App(
        name="teamlore",
        authorize=authorize,  # type: ignore[arg-type]  # Bolt takes None for an unknown workspace
        before_authorize=_default_team,
        client=WebClient(base_url=next(iter(installed.values())).team.api.client.base_url),
        signing_secret=signing_secret,
        request_verification_enabled=signing_secret is not None,
        # Without this, Bolt acknowledges an event before its listener has stored it.
        process_before_response=True,
        ignoring_self_events_enabled=False,
    )

    @app.event(_ANY)
    def on_event(event: Body, context: BoltContext) -> None:
        try:
            installed[context["team_id"]].events.handle(event)
        except ValidationError as error:
            # It is acknowledged, since it would come again just the same.
            log.warning("Slack sent an event that cannot be read: %s.", first_problem(error))

    def in_background(handle: Callable[[SlackInteractions, Body], None]) -> Callable[..., None]:
        def listener(ack: Ack, body: Body, context: BoltContext) -> None:
            ack()
            commands.submit(_logging_failure, handle, installed[context["team_id"]].interactions, body)

        return listener

    app.command(_ANY)(in_background(SlackInteractions.command))
    app.action(_ANY)(in_background(SlackInteractions.press))
    app.view(DIALOG)(in_background(SlackInteractions.submit))

    @app.error
    def on_error(error: Exception) -> BoltResponse:
        log_failure("handle a Slack event", error)
        return BoltResponse(status=500, body="")

    return app


def _default_team(body: Body, context: BoltContext, next_: Callable[[], None]) -> None:
    """Bolt looks only at an event's authorization, which need not name a workspace."""
    context["team_id"] = context.team_id or body.get("team_id")
    next_()


def _logging_failure(
    handle: Callable[[SlackInteractions, Body], None], interactions: SlackInteractions, body: Body
) -> None:
    try:
        handle(interactions, body)
    except Exception as error:
        log_failure("answer in Slack", error)
