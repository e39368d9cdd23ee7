"""Wires the memory together. Models load on first use, so a process pays only for those it needs."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from config.settings import Settings
from memory.consolidation.interface import Extractor
from memory.db.store import Store
from memory.index.embedder import Embedder, Vectors, embed, embedder_name, load_embedder
from memory.index.resident import ResidentIndex
from memory.llm.client import Llm
from memory.recall.name_index import NameIndex

if TYPE_CHECKING:
    from memory.index.chroma import ChromaIndex


class Memory:
    """One for each process, shared by its threads."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store.open(settings)
        self.llm = Llm(settings.llm.model, settings.llm, self.store) if settings.llm.model else None
        self.embedder_name = embedder_name(settings.embed)
        self.message_index = ResidentIndex(self.embedder_name, of_facts=False)
        self.fact_index = ResidentIndex(self.embedder_name, of_facts=True)
        self.name_index = NameIndex()
        self._loading = threading.Lock()
        self._embedder: Embedder | None = None
        self._local_extractor: Extractor | None = None

    @property
    def embedder(self) -> Embedder:
        with self._loading:
            self._embedder = self._embedder or load_embedder(self.settings.embed)
            return self._embedder

    @cached_property
    def chroma(self) -> "ChromaIndex | None":
        if self.settings.chroma_url is None:
            return None
        from memory.index.chroma import ChromaIndex

        return ChromaIndex(self.store, str(self.settings.chroma_url), self.embedder_name)

    def embed(self, texts: Sequence[str]) -> Vectors:
        return embed(self.embedder, texts)

    def extractor(self, *, local_only: bool = False) -> Extractor:
        if self.llm and not local_only:
            from memory.consolidation.llm.extractor import LlmExtractor
            from memory.consolidation.llm.instructions import current_instructions

            with self.store.read() as connection:
                return LlmExtractor(self.llm, current_instructions(connection), self.settings.entities)
        from memory.consolidation.local.extractor import LocalExtractor

        with self._loading:
            self._local_extractor = self._local_extractor or LocalExtractor()
            return self._local_extractor

    def close(self) -> None:
        self.store.close()
