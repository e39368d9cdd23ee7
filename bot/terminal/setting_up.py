"""`teamlore setup`."""

import json
from urllib.parse import quote

import click

from config.chat import ChatSettings
from config.discord import DiscordSettings

SLACK_STEPS = """\
1. Open this link, choose your workspace and create the app. It holds the manifest below.

   https://api.slack.com/apps?new_app=1&manifest_json={manifest}

2. Under Install App, install it. Put the Bot User OAuth Token in a file called .env:
       TEAMLORE_SLACK_BOT_TOKEN=xoxb-...
3. {receiving}
4. Run `teamlore doctor`, then `teamlore serve`.
5. Type /invite @teamlore in each channel that it should remember.
"""
OVER_SOCKET = """\
Under Basic Information, make an App-Level Token with the scope connections:write:
       TEAMLORE_SLACK_APP_TOKEN=xapp-..."""
OVER_HTTP = """\
Copy the Signing Secret from Basic Information, and proxy that URL to /slack/events on port 3000:
       TEAMLORE_SLACK_SIGNING_SECRET=..."""
DISCORD_STEPS = """\
1. Create an application at https://discord.com/developers/applications
2. Under Installation, set Install Link to None. Under Bot, turn off Public Bot,
   and turn on Server Members Intent and Message Content Intent.
3. Under Bot, reset the token and put it in a file called .env:
       TEAMLORE_DISCORD_TOKEN=...
4. {inviting}
5. Run `teamlore doctor`, then `teamlore serve`.

The bot records every channel that it can read. Deny it View Channel wherever it should not.
"""


@click.group()
def setup() -> None:
    """The steps go to stderr, and the manifest or the invite link to stdout."""


@setup.command()
@click.option("--url", help="Receive Slack's requests at this HTTPS address, and not over Socket Mode.")
def slack(url: str | None) -> None:
    """Print the Slack app's manifest, and how to install it."""
    from bot.slack.manifest import manifest

    if url and not url.startswith("https://"):
        raise click.BadParameter("Slack sends requests only to an https:// address.", param_hint="--url")
    app = manifest(ChatSettings(), url)
    in_link = quote(json.dumps(app, separators=(",", ":")), safe="")
    click.echo(SLACK_STEPS.format(manifest=in_link, receiving=OVER_HTTP if url else OVER_SOCKET), err=True)
    click.echo(json.dumps(app, indent=2))


@setup.command()
@click.option("--application-id", type=click.IntRange(min=1), help="By default, that of the token.")
def discord(application_id: int | None) -> None:
    """Print the Discord bot's invite link, and how to set it up."""
    from bot.discord.api import invite_url
    from bot.discord.checks import describe_application

    settings = DiscordSettings()
    if application_id is None and settings.token:
        application_id = describe_application(settings)[0].id
    if application_id is None:
        click.echo(DISCORD_STEPS.format(inviting="Run this command again for the invite link."), err=True)
        return
    click.echo(DISCORD_STEPS.format(inviting="Open the link below, and choose your server."), err=True)
    click.echo(invite_url(application_id))
