"""Read the training chat, whose format FORMAT.md describes. Lines that do not parse are listed, not fatal."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from memory.facts.vocabulary import Kind

CHAT_FOLDER = Path(__file__).parent / "chat"
USUAL_GAP = timedelta(seconds=90)

_STRETCH = re.compile(r"##\s*#?(\S+)\s+(\d{4}-\d\d-\d\d)\s+(\d\d?):(\d\d)")
_MESSAGE = re.compile(
    r"(?P<lead>(?:>\s*|\+\d+\s+)*)(?P<handle>[\w.-]+)\s*(?:\[(?P<labels>[^]]*)])?[:：]\s*(?P<text>.+)"
)
_REACTIONS = re.compile(r"\s*\{([\w+, -]+)}$")
_FACT_LABEL = re.compile(r"(f\d+[a-z]?)([*~!]?)")

Terms = tuple[tuple[str, ...], ...]  # every group must be named, by any one of its alternatives


@dataclass(slots=True)
class Message:
    id: int  # its place in Workspace.messages
    channel: str
    stretch: int
    author: str
    said_at: datetime
    text: str
    reactions: tuple[str, ...] = ()
    reply_to: int | None = None
    trap: str | None = None


@dataclass(slots=True)
class Fact:
    """The lists hold message ids."""

    id: str
    kind: Kind = Kind.FACT
    statement: str = ""
    terms: Terms = ()
    states: list[int] = field(default_factory=list)
    supports: list[int] = field(default_factory=list)
    repeats: list[int] = field(default_factory=list)
    done: list[int] = field(default_factory=list)
    replaces: str | None = None
    beside: str | None = None  # a fact that it resembles and leaves standing
    owner: str | None = None
    due: date | None = None
    requires: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    type: str
    fact: str | None
    text: str
    terms: Terms


@dataclass(slots=True)
class Workspace:
    name: str
    language: str = "en"
    is_meeting: bool = False
    people: dict[str, str] = field(default_factory=dict)  # handle to full name
    bots: list[str] = field(default_factory=list)
    private: dict[str, list[str]] = field(default_factory=dict)  # channel to members
    messages: list[Message] = field(default_factory=list)
    facts: dict[str, Fact] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def ancestors(self, fact: Fact) -> list[Fact]:
        """What the fact replaces, what that replaced, and so on."""
        chain = [fact]
        while (parent := self.facts.get(chain[-1].replaces or "")) and parent not in chain:
            chain.append(parent)
        return chain[1:]

    def cited(self) -> set[int]:
        return {id_ for f in self.facts.values() for id_ in (*f.states, *f.supports, *f.repeats, *f.done)}

    def origin(self, fact: Fact) -> Fact:
        return [fact, *self.ancestors(fact)][-1]


def read_corpus(folder: Path = CHAT_FOLDER) -> list[Workspace]:
    return [read_workspace(path) for path in sorted(folder.glob("*.txt"))]


def read_workspace(path: Path) -> Workspace:
    reader = _Reader(Workspace(path.stem))
    for line in filter(None, map(str.strip, path.read_text(encoding="utf-8").split("\n"))):
        try:
            reader.read(line)
        except ValueError:
            reader.workspace.skipped.append(line)
    workspace = reader.workspace
    workspace.facts = {fact.id: fact for fact in workspace.facts.values() if fact.states and fact.statement}
    for fact in workspace.facts.values():
        if fact.replaces not in workspace.facts or fact.replaces == fact.id:
            fact.replaces = None
    workspace.questions = [q for q in workspace.questions if q.fact is None or q.fact in workspace.facts]
    return workspace


def _split(text: str, separator: str = ",") -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]


def _terms(text: str) -> Terms:
    # A comma between digits is a thousands separator.
    groups = (re.split(r"(?<!\d),|,(?!\d{3})|，", group) for group in _split(text.lower(), ";"))
    return tuple(tuple(term.strip() for term in group if term.strip()) for group in groups)


class _Reader:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.channel = ""
        self.stretch = 0
        self.clock = datetime.min.replace(tzinfo=UTC)
        self.thread_root: int | None = None

    def read(self, line: str) -> None:
        if line.startswith("@"):
            self._header(*line[1:].split(maxsplit=1))
        elif stretch := _STRETCH.match(line):
            self.channel, day, hour, minute = stretch.groups()
            self.clock = datetime.fromisoformat(f"{day}T{hour:0>2}:{minute}Z") - USUAL_GAP
            self.stretch += 1
            self.thread_root = None
        elif line.startswith("="):
            self._fact(*_split(line[1:], "|"))
        elif line.startswith("?"):
            self._question(*_split(line[1:], "|"))
        elif self.channel and (message := _MESSAGE.fullmatch(line)):
            self._message(message)
        else:
            raise ValueError(line)

    def _header(self, name: str, value: str = "") -> None:
        if name == "team":
            self.workspace.language = value[:2]
        elif name == "people":
            for handle, _, full_name in (person.partition("=") for person in _split(value)):
                self.workspace.people[handle] = full_name or handle
        elif name == "bots":
            self.workspace.bots += _split(value)
        elif name == "private":
            channel, members = value.split(":")
            self.workspace.private[channel.strip()] = _split(members)

    def _message(self, line: re.Match[str]) -> None:
        workspace = self.workspace
        delay = re.search(r"\d+", line["lead"])
        self.clock += timedelta(minutes=int(delay[0]) or 1) if delay else USUAL_GAP
        text = line["text"].replace("\\n", "\n")
        message = Message(
            len(workspace.messages), self.channel, self.stretch, line["handle"], self.clock, text
        )
        if (reactions := _REACTIONS.search(text)) and reactions.start():
            message.text, message.reactions = text[: reactions.start()], tuple(_split(reactions[1]))
        if ">" in line["lead"] and self.thread_root is not None:
            message.reply_to = self.thread_root
        else:
            self.thread_root = message.id
        if message.author not in workspace.bots:
            workspace.people.setdefault(message.author, message.author)
        for label in _split(line["labels"] or ""):
            if label.startswith("x"):
                message.trap = label[2:]
            elif found := _FACT_LABEL.fullmatch(label):
                fact = workspace.facts.setdefault(found[1], Fact(found[1]))
                roles = {"*": fact.states, "": fact.supports, "~": fact.repeats, "!": fact.done}
                roles[found[2]].append(message.id)
        workspace.messages.append(message)

    def _fact(self, *parts: str) -> None:
        head, statement, terms, *extras = parts
        fact_id, kind = head.split()
        fact = self.workspace.facts.setdefault(fact_id, Fact(fact_id))
        fact.kind, fact.statement, fact.terms = Kind(kind), statement, _terms(terms)
        for name, _, value in (extra.strip(",").partition("=") for extra in " ".join(extras).split()):
            if name == "replaces":
                fact.replaces = value.split(",")[0]
            elif name == "owner":
                fact.owner = value
            elif name == "due":
                fact.due = date.fromisoformat(value)
            elif name == "requires":
                fact.requires = True

    def _question(self, *parts: str) -> None:
        head, text, *terms = parts
        question_type, *facts = head.replace(",", " ").split()
        fact = None if question_type == "none" else next(iter(facts), "")
        self.workspace.questions.append(Question(question_type, fact, text, _terms(";".join(terms))))
