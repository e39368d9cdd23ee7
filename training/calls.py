"""Read calls that are labelled sentence by sentence, as FORMAT.md describes."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.importers.recognise import open_sources
from memory.consolidation.interface import Teammate, Window, WindowMessage
from memory.consolidation.local.clauses import Span, spoken_sentences
from memory.diary.chairs import chair_of
from memory.diary.events import Posted, is_aside

CALLS_FOLDER = Path(__file__).parent / "calls"
RECORDINGS_FOLDER = Path(__file__).parent / "recordings"
HELD_BACK = "held-"  # starts a file's name

_LABELLED = re.compile(r"(?:(?P<labels>[TDASPOQ\d#<^ ]+)\| ?)?(?P<text>.+)")
_TITLE = re.compile(r"\{(\d+):(\d+)}")
_START = datetime(2026, 1, 5, 15, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Label:
    role: str = ""  # one of D, A, S, P, O and Q
    grade: int = 0
    point: str = ""  # shared by the sentences that make one point
    opens_topic: bool = False
    lacks_subject: bool = False
    gives_subject: bool = False
    title: Span | None = None

    @property
    def settles(self) -> bool:
        return self.role in ("D", "A")


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    window: Window  # a message for each sentence, whose id is its place
    labellings: list[list[Label]]

    @property
    def is_held_back(self) -> bool:
        return self.name.startswith(HELD_BACK)


def read_call(path: Path) -> Call:
    speaker, said, labels = "", [], []
    for line in map(str.strip, path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("[") and line.endswith("]"):
            speaker = line[1:-1]
        elif found := _LABELLED.fullmatch(line):
            text = found["text"]
            title = f" {{{text.index('{')}:{text.index('}') - 1}}}" if re.search("{.+}", text) else ""
            said.append((speaker, re.sub("[{}]", "", text)))
            labels.append(_label((found["labels"] or "") + title))
    return Call(path.stem, _window(said), [labels])


def read_recordings(transcripts: Path) -> list[Call]:
    """Real calls, of which only the labels are kept here. `transcripts` has a folder for each."""
    calls = []
    for path in sorted(RECORDINGS_FOLDER.glob("*.txt")):
        said = _sentences_in(transcripts / path.stem.removeprefix(HELD_BACK))
        count, *labellings = path.read_text(encoding="utf-8").split("\n\n")
        if count != f"{len(said)} sentences":
            raise ValueError(f"{path.name} labels {count}, but its transcript has {len(said)}.")
        numbered = [dict(line.split(" ", 1) for line in each.splitlines()) for each in labellings]
        labels = [[_label(each.get(str(n), "")) for n in range(1, len(said) + 1)] for each in numbered]
        calls.append(Call(path.stem, _window(said), labels))
    return calls


def _sentences_in(folder: Path) -> list[tuple[str, str]]:
    events = (event for source in open_sources(folder, timezone=ZoneInfo("UTC")) for event in source.items)
    turns = [event for event in events if isinstance(event, Posted) and not is_aside(event.source_id)]
    return [
        (turn.author, turn.text[start:end])
        for turn in sorted(turns, key=lambda turn: turn.offset_seconds or 0)
        for start, end in spoken_sentences(turn.text, Span(0, len(turn.text)))
    ]


def _label(text: str) -> Label:
    graded, point, title = re.search("([DASPOQ])([12])", text), re.search(r"#\d+", text), _TITLE.search(text)
    return Label(
        role=graded[1] if graded else "",
        grade=int(graded[2]) if graded else 0,
        point=point[0] if point else "",
        opens_topic="T" in text,
        lacks_subject="<" in text,
        gives_subject="^" in text,
        title=Span(int(title[1]), int(title[2])) if title else None,
    )


def _window(said: list[tuple[str, str]]) -> Window:
    team = {name: Teammate(number, name, name) for number, name in enumerate(dict(said), 1)}
    messages = tuple(
        WindowMessage(place, team[name], _START, text) for place, (name, text) in enumerate(said)
    )
    chair_id = chair_of(message.author.id for message in messages)
    return Window(0, 0, "call", messages, tuple(team.values()), is_meeting=True, chair_id=chair_id)
