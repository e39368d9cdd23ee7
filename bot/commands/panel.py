"""A personal link to the web panel."""

from datetime import timedelta

from bot.commands.caller import Caller
from bot.commands.reply import Reply, Shape, Span, block
from memory.access.passes import issue_link


def panel(caller: Caller) -> Reply:
    settings = caller.memory.settings.panel
    with caller.memory.store.write() as connection:
        secret = issue_link(connection, caller.viewer, timedelta(minutes=settings.link_minutes))
    # A fragment is never sent, so no proxy logs the secret and no link preview can use it up.
    url = f"{settings.origin}/sign-in#{secret}"
    terms = f"It works once, within {settings.link_minutes:g} minutes, and signs in as you: do not share it."
    blocks = [block(Shape.TEXT, "Open the panel: ", Span(url, url=url)), block(Shape.NOTE, terms)]
    if not (settings.url or caller.viewer.is_operator):
        reach = "It opens only on the machine that runs teamlore, until TEAMLORE_PANEL_URL is set."
        blocks.append(block(Shape.NOTE, reach))
    return Reply(blocks, {"url": url})
