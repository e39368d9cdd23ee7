"""Recode: turns a question into a subject and conditions, with no model call."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, func, select

from config.entities import EntitiesSettings
from memory.access.tables import channels
from memory.access.viewer import Viewer
from memory.db.columns import now
from memory.entities.names import name_key
from memory.entities.reads import Entities
from memory.entities.tables import EditKind, entity_edits
from memory.facts.vocabulary import Kind
from memory.index.terms import words_of
from memory.periods import Period, find_period
from memory.recall import phrasing
from memory.recall.name_index import Naming
from memory.recall.phrasing import Intent
from memory.recall.question import Question

MAX_FOLLOW_UP_WORDS = 3
EARLIER_MESSAGES = 3
EARLIER_CHARS = 300
UNCERTAIN_NAME = 0.6
LONGEST_NAME_WORDS = 3
_CHANNEL = re.compile(r"(?:\b(?:in|from|on) )?(?<!\w)#([\w.-]*\w)")


@dataclass(frozen=True, slots=True)
class Conditions:
    """What Screen applies."""

    viewer: Viewer  # narrowed to the channels that the question names
    asked_at: datetime
    said_within: Period | None  # "what did we decide last week"
    text: str  # the question without those words


@dataclass(frozen=True, slots=True)
class Recoded:
    """What Rank looks for."""

    text: str
    subject: str  # the text without its frame, speakers and dates
    background: str  # the thread so far, for a follow-up
    intent: Intent
    kind: Kind | None
    speakers: dict[int, float]  # by person, how surely they are meant
    names: str  # the words that named them
    period: Period | None  # only a hint: "in March" may be when it was said, or what was said
    aliases: dict[str, str]  # by a word of the subject, the other names of what it names

    @property
    def has_subject(self) -> bool:
        subject = phrasing.without_kind(self.subject, self.kind) if self.kind else self.subject
        return bool(words_of(subject) or self.background)


def find_conditions(connection: Connection, viewer: Viewer, question: Question) -> Conditions:
    text, asked_at = question.text, (question.as_of or now()).astimezone(viewer.timezone)
    if named := {name.lower() for name in _CHANNEL.findall(text)}:
        name = func.lower(channels.c.name)
        rows = connection.execute(select(channels.c.id, name).where(name.in_(named)))
        # A hidden channel's name stays an ordinary word, as a missing one's does.
        if readable := {id_: name for id_, name in rows if id_ in viewer.channel_ids}:
            viewer = viewer.within(frozenset(readable))
            text = _CHANNEL.sub(
                lambda match: " " if match[1].lower() in readable.values() else match[0], text
            )
    period = find_period(text, asked_at)
    if period and phrasing.asks_what_was_said(text):
        rest = _without(text, period.words)
        if _says_when(text, period) or not words_of(phrasing.without_frame(rest)):
            return Conditions(viewer, asked_at, period, rest)
    return Conditions(viewer, asked_at, None, text)


def recode(text: str, earlier: tuple[str, ...], namings: list[Naming], last_said: datetime) -> Recoded:
    """`namings` are of people who speak in the viewer's channels; `last_said` is the latest message there."""
    period = find_period(text, last_said)
    subject = _without(text, period.words) if period and not period.is_relative else text
    names = " ".join(dict.fromkeys(naming.word for naming in namings if naming.is_certain))
    for name in names.split():
        subject = re.sub(rf"@?(?<![A-Za-z]){re.escape(name)}(?:['’]s)?(?![A-Za-z])", " ", subject)
    subject = phrasing.without_frame(subject)
    count = len(words_of(subject))
    is_follow_up = not count or (count <= MAX_FOLLOW_UP_WORDS and phrasing.leans_on_context(text))
    background = [phrasing.without_frame(said[:EARLIER_CHARS]) for said in earlier[-EARLIER_MESSAGES:]]
    return Recoded(
        text,
        subject,
        " ".join(background) if is_follow_up else "",
        phrasing.intent_of(text),
        phrasing.kind_of(text),
        _speakers(namings),
        names,
        period,
        {},
    )


def with_aliases(
    connection: Connection, viewer: Viewer, settings: EntitiesSettings, recoded: Recoded
) -> Recoded:
    if connection.scalar(select(entity_edits.c.id).filter_by(kind=EditKind.MERGE).limit(1)) is None:
        return recoded
    entities = Entities(connection, viewer, settings)
    words = re.findall(r"[\w.-]+", recoded.subject)
    sizes = range(1, LONGEST_NAME_WORDS + 1)
    phrases = {" ".join(words[start : start + size]) for size in sizes for start in range(len(words))}
    aliases: dict[str, str] = {}
    for entity in entities.named(phrases):
        for phrase in (phrase for phrase in phrases if name_key(phrase) in entity.keys):
            others = [name for name in (entity.name, *entity.aliases) if name_key(name) != name_key(phrase)]
            aliases |= dict.fromkeys(words_of(phrase) if others else (), " ".join(others))
    return replace(recoded, aliases=aliases)


def _says_when(text: str, period: Period) -> bool:
    """In "what did we decide about Friday" the day is the subject."""
    before = text.lower().partition(period.words)[0]
    looks_back = re.search(r"\b(?:last|past|ago|since|yesterday)\b|[上昨前去]|最近|以来", period.words)
    is_subject = re.search(r"\b(?:about|for|of|the)\s+$", before) or f"{period.words}'s" in text.lower()
    follows_verb = phrasing.asks_what_was_said(" ".join(before.split()[-2:]))
    return follows_verb or bool(period.is_relative and looks_back and not is_subject)


def _without(text: str, words: str) -> str:
    return re.sub(re.escape(words), " ", text, flags=re.IGNORECASE)


def _speakers(namings: list[Naming]) -> dict[int, float]:
    """A word that fits several people says less about each."""
    sureness = {(n.word.casefold(), n.person_id): 1 if n.is_certain else UNCERTAIN_NAME for n in namings}
    sharing = Counter(word for word, _ in sureness)
    speakers: dict[int, float] = {}
    for (word, person_id), sure in sureness.items():
        speakers[person_id] = min(speakers.get(person_id, 0) + sure / sharing[word], 1)
    return speakers
