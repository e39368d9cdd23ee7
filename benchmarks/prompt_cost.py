"""Prompt characters a message, for Extract and Consolidate together.

    python -m benchmarks.prompt_cost EXPORT... [--every 3]

Consolidate's share depends on how many facts a model finds. The stand-in here makes a fact of every third
message and links nothing, which is more than a real model should keep.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.replay import StandIn
from bot.importers.ingest import Tally, ingest
from bot.importers.recognise import open_sources
from config.settings import Settings
from memory.bootstrap import Memory
from workers.drain import drain

STATEMENT_CHARS = 150


class Hoarder(StandIn):
    def __init__(self, every: int) -> None:
        super().__init__()
        self._every = every

    def answer(self, messages: list[dict[str, str]]) -> str:
        lines = re.findall(r"^(\d+) ([^:(\n]+): ([^{\n]+)", messages[1]["content"], re.MULTILINE)
        facts = [
            {
                "evidence": [{"line": number, "quote": text}],
                "kind": "fact",
                "statement": f"{name} {text}"[:STATEMENT_CHARS],
            }
            for number, name, text in lines[:: self._every]
        ]
        return json.dumps({"facts": facts, "links": []})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=3)
    arguments = parser.parse_args()
    for export in arguments.exports:
        model = Hoarder(arguments.every)
        os.environ.update(model.start())
        with (
            tempfile.TemporaryDirectory() as home,
            closing(Memory(Settings().embedded_in(Path(home)))) as memory,
        ):
            tally = Tally()
            for source in open_sources(export, timezone=memory.settings.timezone):
                ingest(memory.store, source, tally)
            if errors := drain(memory):
                sys.exit(errors[-1])
        count, chars = tally.effects.total(), sum(model.prompt_chars)
        print(
            f"{export}: {count} messages, {len(model.prompt_chars)} requests, {chars / count:.0f} a message"
        )


if __name__ == "__main__":
    main()
