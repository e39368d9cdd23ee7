"""`teamlore import chat.jsonl` with a plain extractor. Given TABLE N, it dies at its Nth change to it."""

import os
import signal
import sys
from itertools import count

from sqlalchemy import Engine, event

from bot.terminal.main import teamlore
from memory.bootstrap import Memory
from memory.consolidation.interface import Candidate
from memory.facts.vocabulary import Kind, Quote


class PlainExtractor:
    name, is_remote = "plain", False

    def extract(self, windows):
        return [
            [
                Candidate(message.text, Kind.DECISION, (Quote(message.id, message.text),), 0.9)
                for message in window.messages
                if message.text.startswith("We decided") and not message.is_context
            ]
            for window in windows
        ]

    def consolidate(self, comparisons):
        return []


def die_at(table, fatal):
    changes = count(1)

    @event.listens_for(Engine, "after_cursor_execute")
    def maybe_die(_connection, _cursor, statement, *_):
        is_change = not statement.startswith("SELECT") and table in statement.partition("(")[0]
        if is_change and next(changes) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    Memory.extractor = lambda *_, **__: PlainExtractor()
    if sys.argv[1:]:
        die_at(sys.argv[1], int(sys.argv[2]))
    teamlore(["import", "chat.jsonl"])
