"""Cut a training workspace into windows, as the diary cuts a real one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from memory.consolidation.interface import Teammate, Window, WindowMessage
from memory.diary.chairs import chair_of
from training.corpus import Workspace

QUIET = timedelta(minutes=30)
MAX_MESSAGES = 40
CONTEXT_MESSAGES = 4


def workspace_windows(workspace: Workspace) -> list[Window]:
    names = workspace.people | {bot: bot for bot in workspace.bots}
    team = {handle: Teammate(number, handle, name) for number, (handle, name) in enumerate(names.items(), 1)}
    channels: dict[str, list[WindowMessage]] = defaultdict(list)
    for m in sorted((m for m in workspace.messages if m.text), key=lambda m: m.said_at):
        channels[m.channel].append(
            WindowMessage(
                m.id,
                team[m.author],
                m.said_at,
                m.text,
                m.reactions,
                m.author in workspace.bots,
                False,
                m.reply_to,
            )
        )
    chair_id = chair_of(team[m.author].id for m in workspace.messages) if workspace.is_meeting else None
    return [
        Window(
            messages[-1].id,
            number,
            channel,
            messages,
            tuple(team.values()),
            is_thread=messages[-1].reply_to is not None,
            is_meeting=workspace.is_meeting,
            chair_id=chair_id,
        )
        for number, (channel, history) in enumerate(channels.items())
        for messages in _with_context(history)
    ]


def _with_context(history: list[WindowMessage]) -> Iterator[tuple[WindowMessage, ...]]:
    threads: dict[int, list[WindowMessage]] = {m.reply_to: [] for m in history if m.reply_to is not None}
    bursts: list[list[WindowMessage]] = []
    for message in history:
        if (root := message.id if message.reply_to is None else message.reply_to) in threads:
            threads[root].append(message)
        elif bursts and len(bursts[-1]) < MAX_MESSAGES and message.said_at - bursts[-1][-1].said_at < QUIET:
            bursts[-1].append(message)
        else:
            bursts.append([message])
    earlier: list[WindowMessage] = []
    for burst in bursts:
        yield (*(replace(message, is_context=True) for message in earlier[-CONTEXT_MESSAGES:]), *burst)
        earlier += burst
    yield from map(tuple, threads.values())
