"""Import labelled sets, each into a store of its own, as a user would. Stores that exist are kept.

python -m training.ranking.stores STORES SET_FOLDER...
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import TypeVar

from bot.importers.ingest import Tally, ingest
from bot.importers.recognise import open_sources
from config.settings import Settings
from memory.bootstrap import Memory
from memory.consolidation.interface import Candidate, Comparison, Extractor, Judgement, Window
from memory.consolidation.local.extractor import LocalExtractor
from memory.errors import ModelError
from memory.index.embedding import embed_pending
from workers.drain import drain

Item = TypeVar("Item")


def open_store(home: Path, models_from: Memory | None = None) -> Memory:
    memory = Memory(Settings().embedded_in(home))
    if models_from:  # loading it takes longer than a small set does
        memory._embedder = models_from.embedder
    return memory


class Forgetful:
    """Misses some facts and links, as the extractor does in chat that it was not trained on."""

    is_remote = False

    def __init__(self, extractor: Extractor, share: float) -> None:
        self.name = extractor.name
        self._extractor, self._share, self._random = extractor, share, Random(0)

    def extract(self, windows: Sequence[Window]) -> list[list[Candidate] | ModelError]:
        results = self._extractor.extract(windows)
        return [result if isinstance(result, ModelError) else self._most(result) for result in results]

    def consolidate(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        return self._most(self._extractor.consolidate(comparisons))

    def _most(self, items: list[Item]) -> list[Item]:
        return [item for item in items if self._random.random() >= self._share]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--miss", type=float, default=0, help="the share of facts and links to drop")
    parser.add_argument("--unread", action="store_true", help="find no facts, as when messages are new")
    arguments = parser.parse_args()
    memory, extractor = None, Forgetful(LocalExtractor(), arguments.miss)
    for folder in arguments.sets:
        home = arguments.stores / folder.name
        if home.exists():
            continue
        memory = open_store(home.with_suffix(".partial"), memory)
        export = folder / "export.zip"
        path = export if export.exists() else folder / "messages.jsonl"
        for source in open_sources(path, timezone=memory.settings.timezone):
            ingest(memory.store, source, Tally())
        memory._local_extractor = extractor
        while embed_pending(memory):
            pass
        if not arguments.unread:
            drain(memory)
        memory.close()
        memory.settings.home.rename(home)


if __name__ == "__main__":
    main()
