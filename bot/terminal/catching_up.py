"""Does the waiting work in the foreground, with progress bars."""

from bot.terminal.render import progress_bars
from memory.bootstrap import Memory
from memory.errors import ModelError
from memory.index.embedding import count_unembedded, embed_pending, embedder_changed
from workers.drain import Backlog, drain, measure_backlog


def catch_up(memory: Memory) -> list[str]:
    """Returns an error for each window that failed."""
    start = measure_backlog(memory)
    with progress_bars() as bars:
        reading = bars.add_task("Finding facts", total=start.unread)
        embedding = bars.add_task("Indexing", total=start.unembedded)

        def report(left: Backlog) -> None:
            bars.update(reading, completed=max(start.unread - left.unread, 0))
            bars.update(embedding, completed=max(start.unembedded - left.unembedded, 0))

        return drain(memory, None if bars.disable else report)


def last_failure(memory: Memory) -> str | None:
    """Catches up, and gives the cause if any window failed or the model kept failing."""
    try:
        errors = catch_up(memory)
    except ModelError as error:
        return str(error)
    return errors[-1] if errors else None


def refresh_vectors(memory: Memory) -> None:
    """After the embedder setting changed, the old vectors are of no use."""
    with memory.store.read() as connection:
        total = count_unembedded(connection, memory) if embedder_changed(connection, memory) else 0
    if total:
        with progress_bars() as bars:
            task = bars.add_task("The embedder changed; indexing again", total=total)
            while done := embed_pending(memory):
                bars.advance(task, done)
