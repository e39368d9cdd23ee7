"""Stores that released versions wrote must open whole. Never regenerate one; add one for each new format."""

import gzip
import json
from pathlib import Path

from memory.db.store import SQLITE_FILE

STORES = Path(__file__).parent / "stores"


def test_a_store_of_the_first_format_opens_whole(cli, home):
    home.mkdir()
    (home / SQLITE_FILE).write_bytes(gzip.decompress((STORES / "0001.db.gz").read_bytes()))

    assert cli("verify").exit_code == 0
    facts = {fact["id"]: fact for fact in json.loads(cli("facts", "--all", "--json").stdout)}
    assert len(facts) == 15
    assert {id_: fact["status"] for id_, fact in facts.items() if fact["status"] != "active"} == {
        "F1": "archived",
        "F5": "archived",
        "F6": "invalidated",
        "F14": "withdrawn",
    }
    assert "a joke" in cli("why", "F6").stdout
    assert "90 days" in cli("ask", "how long do we keep photos?", "--as", "tove").stdout
    assert "92k" not in cli("facts", "--as", "tove").stdout
