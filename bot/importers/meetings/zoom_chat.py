"""Zoom's chat log, as saved with a cloud recording or on an attendee's computer."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from bot.importers.meetings.speech import seconds_of
from bot.importers.source import Skipped
from memory.diary.events import Posted, Reacted

_TIME = r"(?:\d{4}-\d\d-\d\d )?(?P<time>\d{1,2}:\d\d:\d\d)"
_CLOUD_ENTRY = re.compile(rf"{_TIME}\t(?P<speaker>[^\t]{{1,120}}):(?:\t(?P<text>.*))?")
_LOCAL_ENTRY = re.compile(
    rf"{_TIME}\s{{1,4}}From (?P<speaker>.{{1,120}}?)(?: [Tt]o (?P<to>.{{1,160}}?))? ?:"
    r"(?:\s(?P<text>.*))?"
)
# Each attendee's app writes these in its own language, around the message meant or its opening words.
_QUOTED = r"(?P<quoted>[\"“„].{0,4200}?[\"”“]|[^\n]{1,30}\.\.\.)"
_EMOJI = r"\"?(?P<emoji>\d?[^\s\w\"]{1,12})\"?"
_REACTION = re.compile(
    r"(?:Reacted to|A réagi à|Hat auf|Se ha reaccionado a|Heeft gereageerd op)"
    rf" (?P<quoted>.{{1,4200}}) (?:with|avec|mit|con|met) {_EMOJI}(?: reagiert)?"
)
_REMOVED_REACTION = re.compile(rf"Removed an? {_EMOJI} reaction from {_QUOTED}")
_REPLY = re.compile(
    r"(?:Replying to|Répondre à|Antworten auf|Respondiendo a|Antwoord verzenden naar)"
    rf" {_QUOTED}:?\n(?P<text>.+)",
    re.DOTALL,
)
_MESSAGES_SEARCHED_FOR_A_QUOTE = 500
_QUOTE_CHARACTERS_COMPARED = 40


@dataclass(frozen=True, slots=True)
class ChatEntry:
    speaker: str
    seconds: float
    by_wall_clock: bool
    is_direct: bool
    lines: list[str] = field(default_factory=list)


def is_zoom_chat(head: str) -> bool:
    opening = [line for line in head.split("\n") if line.strip()][:5]
    return any(_entry(line) for line in opening)


def parse_chat(text: str) -> list[ChatEntry]:
    entries: list[ChatEntry] = []
    for line in text.replace("\xa0", " ").split("\n"):
        if entry := _entry(line):
            entries.append(entry)
        elif entries and line.strip():
            entries[-1].lines.append(line.strip())
    return entries


def _entry(line: str) -> ChatEntry | None:
    line = line.strip()
    local = _LOCAL_ENTRY.fullmatch(line)
    found = local or _CLOUD_ENTRY.fullmatch(line)
    if not found or not found["speaker"].strip():
        return None
    # Whatever was not sent to everyone is private, however the app's language words it.
    recipient = (local["to"] or "").strip().lower() if local else ""
    is_direct = recipient not in ("", "everyone", "all panelists and attendees", "meeting group chat")
    text = (found["text"] or "").strip()
    speaker = " ".join(found["speaker"].split())
    return ChatEntry(speaker, seconds_of(found["time"]), bool(local), is_direct, [text] if text else [])


def chat_events(
    entries: Iterable[ChatEntry], post: Callable[[ChatEntry, str], Posted]
) -> Iterator[Posted | Reacted | Skipped]:
    """`post` makes the message for an entry and its words; replies and reactions are tied to theirs here."""
    recent: deque[Posted] = deque(maxlen=_MESSAGES_SEARCHED_FOR_A_QUOTE)
    last_word: dict[tuple[str, str, str], Reacted] = {}
    for entry in entries:
        whole = " ".join(entry.lines)
        if entry.is_direct:
            yield Skipped("direct messages")
        elif not whole:
            yield Skipped("messages with no text")
        elif reaction := _REACTION.fullmatch(whole) or _REMOVED_REACTION.fullmatch(whole):
            if reacted := _reacted(post(entry, whole), reaction, recent):
                last_word[reacted.source_id, reacted.person, reacted.emoji] = reacted
            else:
                yield Skipped("reactions to messages that are not in the log")
        else:
            text = "\n".join(entry.lines)
            reply = _REPLY.fullmatch(text)
            answered = _find_quoted(reply["quoted"], recent) if reply else None
            posted = post(entry, reply["text"] if reply else text)
            recent.appendleft(replace(posted, reply_to=answered.source_id if answered else None))
            yield recent[0]
    yield from last_word.values()


def _reacted(line: Posted, reaction: re.Match[str], recent: Iterable[Posted]) -> Reacted | None:
    target = _find_quoted(reaction["quoted"], recent)
    if target is None:
        return None
    present = reaction.re is _REACTION
    return Reacted(target.channel, target.source_id, line.author, reaction["emoji"], line.said_at, present)


def _find_quoted(quoted: str, recent: Iterable[Posted]) -> Posted | None:
    opening = "".join(quoted.strip('"“”„').rstrip(".…").split())[:_QUOTE_CHARACTERS_COMPARED]
    for posted in recent:
        if opening and "".join(posted.text[: 3 * _QUOTE_CHARACTERS_COMPARED].split()).startswith(opening):
            return posted
    return None
