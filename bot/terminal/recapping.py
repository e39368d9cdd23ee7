"""`teamlore recap`."""

import click

from bot.commands.recap import recap_of
from bot.terminal.options import as_option, caller_for, channel_option, json_option, open_memory, say_if_empty
from bot.terminal.render import show
from memory.access.viewer import find_channels
from memory.briefs.scope import Request, latest_week, parse_request, period_since


@click.command()
@click.argument("words", metavar="[MEETING]", nargs=-1)
@channel_option
@click.option("--since", metavar="WHEN", help='Such as monday, 3d, "last week" or 2024-03-05.')
@click.option("--all", "everything", is_flag=True, help="All of it, not only the first screen.")
@as_option
@json_option
def recap(
    words: tuple[str, ...],
    channel: str | None,
    since: str | None,
    everything: bool,
    person: str | None,
    as_json: bool,
) -> None:
    """MEETING is any part of a meeting's title, or of its channel's name.

    With no meeting and no --since, it covers the week up to the newest message.
    """
    caller = caller_for(open_memory(), person)
    viewer = caller.viewer
    with caller.memory.store.read() as connection:
        given = Request(
            None if channel is None else find_channels(connection, viewer, channel),
            None if since is None else period_since(since, viewer),
        )
        request = parse_request(connection, viewer, " ".join(words), given)
        scope = request.scope() or latest_week(connection, viewer, request.channel_ids)
    reply = recap_of(caller, scope, None if everything or as_json else 0)
    show(reply, as_json=as_json)
    say_if_empty(caller.memory)
    if any(line.buttons for line in reply.blocks):
        click.echo("Add --all to see the rest.", err=True)
