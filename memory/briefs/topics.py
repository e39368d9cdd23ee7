"""What was discussed, and how to find it in a period's chat."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memory.briefs.fluency import fluency, without_preamble
from memory.briefs.key_phrases import KeyPhrases, key_phrases
from memory.briefs.phrases import sentences_of
from memory.diary.reads import Message

MAX_TOPICS = 12
MIN_MESSAGES = 3
SAMPLED_MESSAGES = 100

_INTRODUCES = re.compile(
    r"\b(?:propos(?:e|es|ing)|suggest|(?:aim|goal|idea|problem|issue|question|plan|proposal|summary|status)"
    r"(?: here| of (?:this|the) \w+)? (?:is|was))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Highlight:
    message: Message
    quote: str
    worth: float


@dataclass(frozen=True, slots=True)
class Topic:
    label: str
    opening: Message
    size: int  # in messages
    speakers: tuple[str, ...]  # whoever said most comes first
    highlights: tuple[Highlight, ...]  # at least one; the one that says most about it comes first
    opens_at: int = 0  # in the opening's text, since one turn may close a topic and open the next

    @property
    def gist(self) -> Highlight:
        return self.highlights[0]


def longest_topics(said: Sequence[Message]) -> list[Topic]:
    talks = _longest_talks(said)
    # A whole meeting is one talk, and some of its turns are enough to name it.
    samples = [talk[:: 1 + len(talk) // SAMPLED_MESSAGES] for talk in talks]
    found = key_phrases(([one.text for one in talk] for talk in samples), {one.author for one in said})
    return [
        Topic(label, talk[0], len(talk), speakers_in(talk), (_gist(sample, phrases),))
        for talk, sample, phrases in zip(talks, samples, found, strict=True)
        if (label := ", ".join(phrases.best()))
    ]


def speakers_in(talk: Iterable[Message]) -> tuple[str, ...]:
    return tuple(name for name, _ in Counter(one.author for one in talk).most_common())


def _longest_talks(said: Sequence[Message]) -> list[list[Message]]:
    talks: dict[tuple[int, object], list[Message]] = defaultdict(list)
    for message in said:
        talks[message.channel_id, message.meeting or message.thread or message.window_id].append(message)
    longest = sorted(talks.values(), key=len, reverse=True)[:MAX_TOPICS]
    return [talk for talk in longest if len(talk) >= MIN_MESSAGES]


def _gist(talk: Sequence[Message], phrases: KeyPhrases) -> Highlight:
    def worth(position: int, sentence: str) -> float:
        # Whoever opens a subject explains it; later remarks assume it.
        lead = (1 + bool(_INTRODUCES.search(sentence))) * (1 - 0.6 * position / len(talk))
        return float(phrases.weight_of(sentence) / (len(sentence) + 60) ** 0.5 * fluency(sentence) * lead)

    scored = [
        # A caption that starts in lower case is the rest of a sentence.
        Highlight(
            message,
            sentence,
            worth(position, sentence) / (1 + (bool(message.meeting) and whole[0].islower())),
        )
        for position, message in enumerate(talk)
        for whole in sentences_of(message.text)
        for sentence in [without_preamble(whole)]
    ]
    return max(scored, key=lambda one: one.worth)
