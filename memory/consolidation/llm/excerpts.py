"""Packs one channel's windows into a request, and writes them out as numbered lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memory.consolidation.interface import Teammate, Window, WindowMessage

MAX_SHOWN_CHARS = 8000  # of one message
MAX_EXCERPT_CHARS = 24_000
OVERLAP = 4  # messages that the second half of a window repeats, as context


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    number: int
    message: WindowMessage
    window: Window
    is_earlier: bool  # no window of this excerpt holds it as its own


class Excerpt:
    """Each message shows once. Bots' words are left out: they are never evidence, so no fact may use them."""

    def __init__(self, windows: Sequence[Window]) -> None:
        self.windows = tuple(windows)
        self.teammates = tuple(dict.fromkeys(one for window in windows for one in window.teammates))
        owned = {m.id for window in windows for m in window.messages if not m.is_context}
        self._by_message: dict[int, Line] = {}
        for window in windows:
            for message in window.messages:
                shows_elsewhere = message.id in self._by_message or (
                    message.is_context and message.id in owned
                )
                if not (message.is_automatic or shows_elsewhere):
                    number = len(self._by_message) + 1
                    self._by_message[message.id] = Line(number, message, window, message.is_context)
        self.lines = {line.number: line for line in self._by_message.values()}

    @property
    def text(self) -> str:
        people = ", ".join(map(_introduced, self.teammates))
        head = [f"Channel: {one_line(self.windows[0].channel)}", f"People: {people}"]
        return "\n".join([*head, *(row for window in self.windows for row in self._rows(window))])

    def halves(self) -> list["Excerpt"]:
        """None, once a single message is left."""
        if (middle := len(self.windows) // 2) > 0:
            return [Excerpt(self.windows[:middle]), Excerpt(self.windows[middle:])]
        window = self.windows[0]
        own = [place for place, m in enumerate(window.messages) if not (m.is_context or m.is_automatic)]
        if len(own) < 2:
            return []
        cut = own[len(own) // 2]
        lead_up = [replace(m, is_context=True) for m in window.messages[:cut][-min(OVERLAP, len(own) // 2) :]]
        parts = (window.messages[:cut], (*lead_up, *window.messages[cut:]))
        return [Excerpt([replace(window, messages=part)]) for part in parts]

    def _rows(self, window: Window) -> Iterator[str]:
        yield f"\n## {self._title(window)}"
        day = None
        for message in window.messages:
            line = self._by_message.get(message.id)
            if message.is_automatic and not message.is_context:
                yield "(a bot posts)"
            elif line and line.window is window:
                if day != (day := message.said_at.date()):
                    yield f"{day:%A %Y-%m-%d}"
                yield self._row(line)

    def _title(self, window: Window) -> str:
        if window.is_meeting:
            return "Meeting, transcribed"
        parent = self._by_message.get(window.messages[0].id) if window.is_thread else None
        return f"Thread on line {parent.number}" if parent else "Conversation"

    def _row(self, line: Line) -> str:
        message = line.message
        answered = self._by_message.get(message.reply_to or 0)
        notes = " (earlier)" * line.is_earlier + (f" (to {answered.number})" if answered else "")
        # Indented, a message's further lines cannot pass for someone else's.
        text = "\n    ".join(message.text[:MAX_SHOWN_CHARS].splitlines())
        reactions = ", ".join(
            name if n == 1 else f"{name} x{n}" for name, n in Counter(message.reactions).items()
        )
        return f"{line.number}{notes} {one_line(message.author.name)}: {text}" + (
            f" {{{one_line(reactions)}}}" if reactions else ""
        )


def pack(windows: Sequence[Window], messages_per_request: int) -> list[Excerpt]:
    """The instructions cost more than a small window does, so windows share them. Channels never mix."""
    packs: dict[int, list[list[Window]]] = defaultdict(list)
    for window in windows:
        channel = packs[window.channel_id]
        if channel and _fits([*channel[-1], window], messages_per_request):
            channel[-1].append(window)
        else:
            channel.append([window])
    return [Excerpt(packed) for channel in packs.values() for packed in channel]


def one_line(text: str) -> str:
    return " ".join(text.split())


def _fits(windows: Sequence[Window], messages_per_request: int) -> bool:
    sizes = [min(len(m.text), MAX_SHOWN_CHARS) for w in windows for m in w.messages if not m.is_context]
    return len(sizes) <= messages_per_request and sum(sizes) <= MAX_EXCERPT_CHARS


def _introduced(teammate: Teammate) -> str:
    is_plain = teammate.handle.casefold() == teammate.name.casefold()
    return one_line(teammate.name if is_plain else f"{teammate.name} (@{teammate.handle})")
