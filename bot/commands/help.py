"""What teamlore says about itself in chat."""

from sqlalchemy import select

from bot.commands.caller import Caller
from bot.commands.reply import Reply, Shape, block, code, strong
from memory.access.tables import channels


def help_(caller: Caller) -> Reply:
    from bot.commands.invocation import listed_commands, usage  # the table of commands holds this one

    settings = caller.memory.settings.chat
    blocks = [
        block(Shape.TEXT, "I remember what the team settles. Replies to commands are for your eyes only.")
    ]
    for heading, is_for_admins in (("For everyone", False), ("For admins", True)):
        blocks.append(block(Shape.HEADING, heading))
        blocks += [
            block(Shape.ITEM, code(usage(command, settings)), f" {command.summary}")
            for command in listed_commands()
            if command.is_for_admins == is_for_admins
        ]
    return Reply([*blocks, block(Shape.NOTE, "Mention me to get an answer that the whole channel can see.")])


def join_notice(caller: Caller) -> Reply:
    """Said once in each channel."""
    settings = caller.memory.settings.chat
    lore = f"/{settings.lore_command}"
    with caller.memory.store.read() as connection:
        is_local_only = connection.scalar(select(channels.c.is_local_only).filter_by(id=caller.channel_id))
    uses_model = caller.memory.llm is not None and not is_local_only
    model = "Messages are sent to a language model to be read. " if uses_model else ""
    return Reply(
        [
            block(
                Shape.TEXT,
                strong("teamlore is recording this channel"),
                f", history included, to remember what is decided. {model}",
                "Only people who can read this channel get answers from it. Ask with ",
                code(f"/{settings.recall_command}"),
                ".",
            ),
            block(
                Shape.NOTE,
                "Deleting a message erases it here too. ",
                code(f"{lore} forget-me"),
                " erases all of yours, and an admin can ",
                code(f"{lore} pause"),
                " the recording.",
            ),
        ]
    )
