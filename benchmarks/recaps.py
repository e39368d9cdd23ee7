"""Score the first page of each held-back call's recap against the call's labels and its `tldr.json`.

python -m benchmarks.recaps ZOOM_FOLDER
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.terminal import run
from bot.importers.meetings.speech import seconds_of
from memory.consolidation.local.clauses import content_words
from training.calls import HELD_BACK, Call, Label, read_recordings

NEAR_SECONDS, NEAR_SENTENCES = 60, 4
SAME_WORDS = 0.7

Json = dict[str, Any]


def marks_of(call: Call, recap: Json, page: list[str], summary: Json) -> Iterator[tuple[str, bool]]:
    def labels_of(quote: str, reach: int = 0) -> list[Label]:
        places = [m.id for m in call.window.messages if len(m.text) > 20 and m.text in quote]
        return [
            label
            for p in places
            for each in call.labellings
            for label in each[max(p - reach, 0) : p + reach + 1]
        ]

    shown = []
    for fact in recap["decisions"] + recap["actions"]:
        if any(line.startswith(f"• {fact['id']} ") for line in page):
            shown.append(fact["evidence"][0])
            yield (
                "decisions and actions that are one",
                any(one.settles for one in labels_of(shown[-1]["text"])),
            )
    for said in (one for topic in recap["topics"] for one in topic["highlights"]):
        words = content_words(said["text"])
        if any(
            len(words & content_words(line)) > SAME_WORDS * len(words)
            for line in page
            if line.startswith("• “")
        ):
            shown.append(said)
            yield "quotes that inform", any(one.grade for one in labels_of(said["text"]))
    for topic in recap["topics"]:
        nearby = labels_of(topic["opening"]["text"], NEAR_SENTENCES)
        yield "topics that begin where one does", any(one.opens_topic for one in nearby)
    for item in summary["decisions"] + summary["action_items"] + summary["targets"]:
        gaps = (abs(said["offset_seconds"] - seconds_of(item["timestamp"])) for said in shown)
        yield "tldr items with a line within a minute", any(gap < NEAR_SECONDS for gap in gaps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=Path)
    calls, marks = parser.parse_args().calls, defaultdict(list)
    for call in (call for call in read_recordings(calls) if call.is_held_back):
        folder = calls.resolve() / call.name.removeprefix(HELD_BACK)
        with tempfile.TemporaryDirectory() as home:
            run(Path(home), "import", str(folder))
            _, _, recap = run(Path(home), "recap", "last meeting", "--json")
            _, _, page = run(Path(home), "recap", "last meeting")
        summary = json.loads((folder / "tldr.json").read_bytes())
        for name, is_right in marks_of(call, json.loads(recap), page.splitlines(), summary):
            marks[name].append(is_right)
    for name, each in marks.items():
        print(f"{name}: {sum(each)} of {len(each)}")


if __name__ == "__main__":
    main()
