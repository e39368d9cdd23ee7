"""Deal the training data out in small rounds, each with some of every kind."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TypeVar
from zlib import crc32

from training.calls import CALLS_FOLDER, Call, read_call
from training.corpus import CHAT_FOLDER, Workspace, read_workspace
from training.split import is_held_back
from training.subjects import SUBJECTS_FOLDER, read_subjects

TALK_FOLDER = Path(__file__).parent / "talk"
CHATS, SUBJECTS, COMMUNITIES, CALLS, RECORDINGS, MEETINGS = 10, 4, 4, 8, 1, 3  # in a round

Read = TypeVar("Read")


@dataclass(frozen=True, slots=True)
class Round:
    chats: list[Workspace]
    subjects: list[Workspace]
    communities: list[Workspace]
    calls: list[Call]
    meetings: list[Workspace]


class Dealer:
    """Whatever has been read least comes next, so a file that is added during a run soon joins it."""

    def __init__(
        self, meetings: Sequence[Workspace], recordings: Sequence[Call], worker: int, workers: int
    ) -> None:
        self._meetings, self._recordings = meetings, recordings
        self._worker, self._workers = worker, workers
        self._reads, self._random = Counter[str](), Random()

    def rounds(self) -> Iterator[Round]:
        meetings = {meeting.name: meeting for meeting in self._meetings if not is_held_back(meeting)}
        recordings = [call for call in self._recordings if not call.is_held_back]
        while True:
            calls = self._files(CALLS_FOLDER.glob("*.txt"), CALLS, read_call)
            chats = self._files(CHAT_FOLDER.glob("*.txt"), CHATS, read_workspace)
            yield Round(
                [chat for chat in chats if not is_held_back(chat)],
                self._files(SUBJECTS_FOLDER.glob("*.txt"), SUBJECTS, read_subjects),
                self._files(TALK_FOLDER.glob("community-*.txt"), COMMUNITIES, read_workspace),
                [call for call in calls if not call.is_held_back]
                + self._random.sample(recordings, RECORDINGS),
                [meetings[name] for name in self._least_read(list(meetings), MEETINGS)],
            )

    def _files(self, paths: Iterator[Path], count: int, read: Callable[[Path], Read]) -> list[Read]:
        return [read(Path(path)) for path in self._least_read(list(map(str, paths)), count)]

    def _least_read(self, names: list[str], count: int) -> list[str]:
        own = [name for name in names if crc32(name.encode()) % self._workers == self._worker]
        chosen = sorted(own, key=lambda name: self._reads[name] + self._random.random())[:count]
        self._reads.update(chosen)
        return chosen
