"""Import labelled sets, each into a store of its own, as a user would. Stores that exist are kept.

python -m training.ranking.stores STORES SET_FOLDER...
"""

import argparse
from pathlib import Path

from bot.importers.ingest import Tally, ingest
from bot.importers.recognise import open_sources
from config.settings import Settings
from memory.bootstrap import Memory
from memory.index.embedding import embed_pending
from workers.drain import drain


def open_store(home: Path, models_from: Memory | None = None) -> Memory:
    memory = Memory(Settings().embedded_in(home))
    if models_from:  # loading it takes longer than a small set does
        memory._embedder = models_from.embedder
    return memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--unread", action="store_true", help="find no facts, as when messages are new")
    arguments = parser.parse_args()
    memory = None
    for folder in arguments.sets:
        home = arguments.stores / folder.name
        if home.exists():
            continue
        memory = open_store(home.with_suffix(".partial"), memory)
        export = folder / "export.zip"
        path = export if export.exists() else folder / "messages.jsonl"
        for source in open_sources(path, timezone=memory.settings.timezone):
            ingest(memory.store, source, Tally())
        while embed_pending(memory):
            pass
        if not arguments.unread:
            drain(memory)
        memory.close()
        memory.settings.home.rename(home)


if __name__ == "__main__":
    main()
