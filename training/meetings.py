"""Read annotated meetings (`messages.jsonl` and `gold.jsonl`) as workspaces, one for each meeting."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from memory.facts.vocabulary import Kind
from training.corpus import Fact, Message, Workspace


def read_meetings(folder: Path) -> list[Workspace]:
    meetings: dict[str, Workspace] = {}
    places = {}
    for row in _rows(folder / "messages.jsonl"):
        meeting = meetings.setdefault(row["channel"], Workspace(row["channel"], is_meeting=True))
        meeting.people[row["author"]] = row["author"]
        places[row["id"]] = place = len(meeting.messages)
        said_at = datetime.fromisoformat(row["time"])
        meeting.messages.append(Message(place, meeting.name, 0, row["author"], said_at, row["text"]))
    for number, row in enumerate(_rows(folder / "gold.jsonl")):
        fact = Fact(
            f"f{number}", Kind(row["kind"]), row["statement"], states=[places[e] for e in row["evidence"]]
        )
        meetings[row["channel"]].facts[fact.id] = fact
    return list(meetings.values())


def _rows(path: Path) -> list[Any]:
    return [json.loads(row) for row in path.read_text(encoding="utf-8").splitlines()]
