"""Time recording, embedding and consolidating more messages in a store that `large_store` built.

    TEAMLORE_HOME=big python -m benchmarks.write_cost

It adds one team's chat, which the store has not seen, a conversation at a time. Run it once on each store.
"""

from itertools import groupby
from time import perf_counter

from sqlalchemy import func, select

from benchmarks.seed_team import WORKSPACE, english_teams, make_seed
from config.settings import Settings
from memory.bootstrap import Memory
from memory.consolidation.pipeline import consolidate_next
from memory.diary.events import Origin, Posted
from memory.diary.record import record
from memory.diary.tables import messages
from memory.index.embedding import embed_pending

MESSAGES = 400
WARM_UP_CONVERSATIONS = 4  # these load the models and the index of facts


def write(memory: Memory, conversation: list[Posted]) -> None:
    for post in conversation:
        with memory.store.write() as connection:
            record(connection, WORKSPACE, [post], Origin.LIVE)
    while embed_pending(memory) + consolidate_next(memory).claimed:
        pass


def main() -> None:
    memory = Memory(Settings())
    with memory.store.read() as connection:
        before = connection.scalar(select(func.max(messages.c.id)))
    posts = make_seed(MESSAGES, 10, english_teams()[::-1]).posts
    conversations = [list(group) for _, group in groupby(posts, lambda p: (p.channel, p.said_at.date()))]
    for conversation in conversations[:WARM_UP_CONVERSATIONS]:
        write(memory, conversation)
    timed, started = conversations[WARM_UP_CONVERSATIONS:], perf_counter()
    for conversation in timed:
        write(memory, conversation)
    each = (perf_counter() - started) * 1000 / sum(map(len, timed))
    print(f"{each:.1f} ms a message, after {before:,} messages")
    memory.close()


if __name__ == "__main__":
    main()
