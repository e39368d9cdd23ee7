"""The few calls that teamlore makes to a Chroma server.

Chroma's own client has no timeouts, and importing it would double the time of a cold `ask`.
"""

import base64
from collections.abc import Sequence
from typing import Any

import httpx

from memory.errors import StoreError
from memory.index.embedder import Vectors, unit

QUERY_SECONDS = 1
CHANGE_SECONDS = 10
_COLLECTIONS = "tenants/default_tenant/databases/default_database/collections"


class ChromaError(StoreError):
    pass


class ChromaDownError(ChromaError):
    """No answer. Its data may well be intact."""


class ChromaDamagedError(ChromaError):
    """It answers, but the collection is gone or unusable."""


class ChromaClient:
    def __init__(self, url: str) -> None:
        # A proxy from the environment has no business with a private server's vectors.
        self._http = httpx.Client(base_url=f"{url.rstrip('/')}/api/v2/", trust_env=False)

    def version(self) -> str:
        return str(self._call("GET", "version"))

    def create_afresh(self, name: str) -> str:
        """Drops any collection of this name. Returns the new one's id."""
        self._call("DELETE", f"{_COLLECTIONS}/{name}", may_be_missing=True)
        created = self._call(
            "POST", _COLLECTIONS, {"name": name, "configuration": {"hnsw": {"space": "cosine"}}}
        )
        return str(created["id"])

    def count(self, collection_id: str) -> int:
        return int(self._call("GET", f"{_COLLECTIONS}/{collection_id}/count"))

    def upsert(self, collection_id: str, keys: Sequence[int], vectors: Vectors) -> None:
        packed = [base64.b64encode(row.astype("<f4").tobytes()).decode() for row in unit(vectors)]
        records = {"ids": list(map(str, keys)), "embeddings": packed}
        self._call("POST", f"{_COLLECTIONS}/{collection_id}/upsert", records)

    def delete(self, collection_id: str, keys: Sequence[int]) -> None:
        self._call("POST", f"{_COLLECTIONS}/{collection_id}/delete", {"ids": list(map(str, keys))})

    def query(self, collection_id: str, vector: Vectors, count: int) -> list[int]:
        asked = {"query_embeddings": [unit(vector).tolist()], "n_results": count, "include": []}
        found = self._call("POST", f"{_COLLECTIONS}/{collection_id}/query", asked, seconds=QUERY_SECONDS)
        return list(map(int, found["ids"][0]))

    def _call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        seconds: float = CHANGE_SECONDS,
        may_be_missing: bool = False,
    ) -> Any:
        try:
            response = self._http.request(method, path, json=body, timeout=seconds)
            if response.is_success:
                return response.json()
        except (httpx.HTTPError, ValueError) as error:
            raise ChromaDownError(f"Chroma did not answer ({type(error).__name__}).") from error
        if response.status_code == httpx.codes.NOT_FOUND and may_be_missing:
            return None
        damage = (httpx.codes.BAD_REQUEST, httpx.codes.NOT_FOUND, httpx.codes.INTERNAL_SERVER_ERROR)
        kind = ChromaDamagedError if response.status_code in damage else ChromaDownError
        raise kind(f"Chroma answered with status {response.status_code}.")
