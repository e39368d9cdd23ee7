"""Finds what was discussed: the longest conversations in chat, and the stretches of a meeting."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memory.briefs.phrases import Phrase, phrases_of, sentences_of, subjects_of
from memory.briefs.stretches import into_stretches
from memory.diary.reads import Message

MAX_TOPICS = 14
MIN_MESSAGES = 3
PHRASES_IN_LABEL = 3
IDEAL_GIST_CHARS = range(70, 221)

Stems = tuple[str, ...]
_STUMBLE = re.compile(r"…|\b(?:uh+|um+|you know|i mean|kind of|sort of|like,|yeah|(\w+),? \1)\b", re.I)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:(?:and|but|so|then),? )*(?:it|this|that|they|these|those|which|or|because|if)\b", re.I
)


@dataclass(frozen=True, slots=True)
class Topic:
    label: str
    opening: Message
    size: int  # in messages
    speakers: tuple[str, ...]  # whoever said most comes first
    gist: str  # the sentence that says most about it
    gist_message: Message


def find_topics(said: Sequence[Message], unquotable: Collection[int], *, is_meeting: bool) -> list[Topic]:
    """A meeting's in the order discussed; otherwise the longest first."""
    spoken = [message for message in said if not message.is_noise]
    talks = into_stretches(spoken, MAX_TOPICS) if is_meeting else _longest_talks(spoken)
    names = {stem for author in {message.author for message in said} for stem in subjects_of(author)}
    found = [
        [one for message in talk for one in phrases_of(message.text) if names.isdisjoint(one.stems)]
        for talk in talks
    ]
    spread = Counter(stems for phrases in found for stems in {one.stems for one in phrases})
    topics = []
    for talk, phrases in zip(talks, found, strict=True):
        weights = _weights(phrases, spread, len(talks))
        if quotable := [message for message in talk if message.id not in unquotable]:
            message, gist = _gist(quotable, weights)
            speakers = tuple(name for name, _ in Counter(one.author for one in talk).most_common())
            topics.append(Topic(_label(phrases, weights), talk[0], len(talk), speakers, gist, message))
    return [topic for topic in topics if topic.label]


def _longest_talks(said: Sequence[Message]) -> list[list[Message]]:
    talks: dict[tuple[int, object], list[Message]] = defaultdict(list)
    for message in said:
        talks[message.channel_id, message.meeting or message.thread or message.window_id].append(message)
    longest = sorted(talks.values(), key=len, reverse=True)[:MAX_TOPICS]
    return [talk for talk in longest if len(talk) >= MIN_MESSAGES]


def _weights(phrases: Sequence[Phrase], spread: Counter[Stems], talks: int) -> dict[Stems, float]:
    """High for what this talk repeats and the others leave alone, and for longer phrases and names."""
    counts = Counter(one.stems for one in phrases)
    capitalised = Counter(one.stems for one in phrases if not one.text.islower())
    return {
        stems: (count - 0.8) ** 0.7
        * math.log(1 + talks / spread[stems]) ** 1.5
        * (1 + 0.6 * (len(stems) > 1) * (count > 1) + 0.3 * (2 * capitalised[stems] > count))
        for stems, count in counts.items()
    }


def _label(phrases: Sequence[Phrase], weights: dict[Stems, float]) -> str:
    spellings: dict[Stems, Counter[str]] = defaultdict(Counter)
    for one in phrases:
        spellings[one.stems][one.text] += 1
    chosen: list[Stems] = []
    ranked = sorted(weights, key=lambda stems: (-weights[stems], -len(stems)))[: 10 * PHRASES_IN_LABEL]
    for stems in ranked:
        # A word that mostly comes in one phrase goes by that phrase.
        usual = max(2, spellings[stems].total() / 2.5)
        fuller = [other for other in ranked if set(stems) < set(other) and spellings[other].total() >= usual]
        best = max(fuller, key=len, default=stems)
        if all(set(best).isdisjoint(other) for other in chosen):
            chosen.append(best)
    return ", ".join(spellings[stems].most_common(1)[0][0] for stems in chosen[:PHRASES_IN_LABEL])


def _gist(talk: Sequence[Message], weights: dict[Stems, float]) -> tuple[Message, str]:
    def worth(position: int, sentence: str) -> float:
        about = sum(weights.get((stem,), 0) for stem in subjects_of(sentence))
        flaws = len(_STUMBLE.findall(sentence)) + (len(sentence) not in IDEAL_GIST_CHARS)
        flaws += sentence.endswith(("?", "？")) + bool(_LEANS_ON_CONTEXT.match(sentence))
        # Whoever opens a subject explains it; later remarks assume it.
        return float(about / (len(sentence) + 60) ** 0.5 * 0.6**flaws * (1 - 0.5 * position / len(talk)))

    scored = [
        (worth(position, sentence), message, sentence)
        for position, message in enumerate(talk)
        for sentence in sentences_of(message.text)
    ]
    return max(scored, key=lambda one: one[0])[1:]
