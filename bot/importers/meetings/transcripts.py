"""Finds the transcript in a file, and the chat log that goes with it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from bot.importers import limits
from bot.importers.files import BadFileError, File, is_zip
from bot.importers.meetings.captions import parse_captions
from bot.importers.meetings.dialogue import parse_dialogue
from bot.importers.meetings.naming import own_name
from bot.importers.meetings.speech import Transcript
from bot.importers.meetings.word import word_text
from bot.importers.meetings.zoom_chat import ChatEntry, parse_chat

# Settings files and source code also have lines like "name: value", so a script needs one of these endings.
SUFFIXES = (".docx", ".sbv", ".srt", ".text", ".txt", ".vtt")


@dataclass(frozen=True, slots=True)
class MeetingFiles:
    transcript: File | None
    chats: list[File] = field(default_factory=list)

    @property
    def main(self) -> File:
        return self.transcript or self.chats[0]


def is_transcript(file: File, head: str) -> bool:
    if is_zip(head):
        text = word_text(file) or ""
        return _parse(text[: limits.HEAD_BYTES], file.path, is_document=True) is not None
    return head.lstrip().startswith("WEBVTT") or _parse(head, file.path, is_document=False) is not None


def load_transcript(file: File) -> Transcript:
    is_document = is_zip(file.head())
    text = (word_text(file) or "") if is_document else _text(file)
    if len(text) > limits.MAX_TRANSCRIPT_BYTES:
        limit = limits.spell_size(limits.MAX_TRANSCRIPT_BYTES)
        raise BadFileError(file.path, f"has more than {limit} of text, the limit for a transcript")
    transcript = _parse(text, file.path, is_document=is_document)
    if transcript is None or not transcript.cues:
        raise BadFileError(file.path, "a transcript with no speech in it")
    return transcript


def load_chat(file: File) -> list[ChatEntry]:
    return parse_chat(_normalised(_text(file)))


def pair_up(transcripts: Sequence[File], chats: Sequence[File]) -> Iterator[MeetingFiles]:
    """A chat log goes with the transcript of the same name in its folder; chat.txt, with the only one."""
    meetings = [MeetingFiles(transcript) for transcript in transcripts]
    by_folder: dict[PurePath, list[MeetingFiles]] = defaultdict(list)
    by_name: dict[tuple[PurePath, str], MeetingFiles] = {}
    for meeting in meetings:
        path = meeting.main.path
        by_folder[path.parent].append(meeting)
        by_name[path.parent, own_name(path)] = meeting
    for chat in chats:
        name, neighbours = own_name(chat.path), by_folder[chat.path.parent]
        only = neighbours[0] if len(neighbours) == 1 and not name else None
        if owner := by_name.get((chat.path.parent, name), only):
            owner.chats.append(chat)
        else:
            meetings.append(MeetingFiles(None, [chat]))
    yield from meetings


def _text(file: File) -> str:
    file.refuse_above(limits.MAX_TRANSCRIPT_BYTES, "a transcript")
    with file.open_text() as stream:
        return stream.read()


def _normalised(text: str) -> str:
    # Speakers' names become ids, so each must have one spelling that a database can hold.
    return unicodedata.normalize("NFC", text.replace("\0", ""))


def _parse(text: str, path: PurePath, *, is_document: bool) -> Transcript | None:
    lines = [" ".join(line.split()) for line in re.split(r"\r\n?|\n", _normalised(text))]
    if captions := parse_captions(lines):
        return captions
    if is_document or path.suffix.lower() in SUFFIXES:
        return parse_dialogue(lines, named_a_transcript="transcript" in path.name.lower())
    return None
