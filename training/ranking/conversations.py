"""Write the training conversations as labelled sets: a `messages.jsonl` and a `questions.jsonl` for each.

python -m training.ranking.conversations OUT_FOLDER
"""

import argparse
import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

CONVERSATIONS = Path(__file__).parents[1] / "conversations"
GAP = timedelta(seconds=15)

Json = dict[str, object]


def read_conversation(path: Path) -> tuple[list[Json], list[Json]]:
    """Its messages and its questions. Lines that do not parse are passed over."""
    lines = path.read_text(encoding="utf-8").splitlines()
    place = {"channel": path.stem} | ({"meeting": path.stem} if lines[0].startswith("@meeting") else {})
    messages: dict[int, Json] = {}
    questions: list[Json] = []
    clock = datetime.fromisoformat("2025-01-06T10:00Z")
    for line in lines:
        if sitting := re.match(r"## *(\d{4}-\d\d-\d\d) +(\d\d?):(\d\d)", line):
            clock = datetime.fromisoformat("{}T{:0>2}:{}Z".format(*sitting.groups()))
        elif said := re.match(r"(\d+) ([^:：]{1,80})[:：] *(.+)", line):
            clock += GAP
            message = {"id": said[1], "author": said[2], "time": clock.isoformat(), "text": said[3]}
            messages.setdefault(int(said[1]), message | place)
        elif asked := re.match(r"\? *(.+?) *\| *([\d, -]+)$", line):
            evidence = [str(number) for number in _numbers(asked[2]) if number in messages]
            questions.append({"question": asked[1], "channel": path.stem, "evidence": evidence})
    return list(messages.values()), [question for question in questions if question["evidence"]]


def _numbers(spans: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?: *- *(\d+))?", spans):
        yield from range(int(first), int(last or first) + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    for path in sorted(CONVERSATIONS.glob("*.txt")):
        (out / path.stem).mkdir(parents=True, exist_ok=True)
        for name, rows in zip(("messages", "questions"), read_conversation(path), strict=True):
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            (out / path.stem / f"{name}.jsonl").write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main()
