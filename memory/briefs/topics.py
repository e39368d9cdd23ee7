"""Finds what was discussed: the longest conversations in chat, and the stretches of a meeting."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memory.briefs.agenda import agenda_of, opens_an_item
from memory.briefs.fluency import fluency, without_preamble
from memory.briefs.phrases import Phrase, phrases_of, sentences_of, subjects_of
from memory.briefs.stretches import into_stretches
from memory.diary.reads import Message

MAX_TOPICS = 12
MIN_MESSAGES = 3
SAMPLED_MESSAGES = 100
PHRASES_IN_LABEL = 3
SMALL_TALK_SHARE = 0.1  # of a meeting; less than this before the first item is only greetings

Stems = tuple[str, ...]
_INTRODUCES = re.compile(
    r"\b(?:propos(?:e|es|ing)|suggest|(?:aim|goal|idea|problem|issue|question|plan|proposal|summary|status)"
    r"(?: here| of (?:this|the) \w+)? (?:is|was))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Topic:
    title: str  # as the chair announced it, if they did
    phrases: tuple[str, ...]
    opening: Message
    size: int  # in messages
    speakers: tuple[str, ...]  # whoever said most comes first
    gist: str  # the sentence that says most about it
    gist_message: Message

    @property
    def label(self) -> str:
        return ": ".join(filter(None, [self.title, ", ".join(self.phrases)]))

    @property
    def name(self) -> str:
        return self.title or ", ".join(self.phrases[:2])


def find_topics(said: Sequence[Message], *, is_meeting: bool) -> list[Topic]:
    """A meeting's in the order discussed; otherwise the longest first."""
    titled = _items(said) if is_meeting else [("", talk) for talk in _longest_talks(said)]
    talks = [talk for _, talk in titled]
    names = {stem for author in {message.author for message in said} for stem in subjects_of(author)}
    # In a period, a whole meeting is one talk, and some of its turns are enough to name it.
    samples = talks if is_meeting else [talk[:: 1 + len(talk) // SAMPLED_MESSAGES] for talk in talks]
    found = [
        [one for message in talk for one in phrases_of(message.text) if names.isdisjoint(one.stems)]
        for talk in samples
    ]
    spread = Counter(stems for phrases in found for stems in {one.stems for one in phrases})
    topics = []
    for (title, talk), sample, phrases in zip(titled, samples, found, strict=True):
        weights = _weights(phrases, spread, len(talks))
        if weights:
            message, gist = _gist(sample, weights)
            speakers = tuple(name for name, _ in Counter(one.author for one in talk).most_common())
            key_phrases = _key_phrases(phrases, weights, title)
            topics.append(Topic(title, key_phrases, talk[0], len(talk), speakers, gist, message))
    return topics


def _items(said: Sequence[Message]) -> list[tuple[str, list[Message]]]:
    turns = [message for message in said if not message.is_aside] or list(said)
    agenda = agenda_of(turns)
    stretches = into_stretches(turns, agenda, MAX_TOPICS)
    if agenda and stretches[0].stop == min(agenda) < len(turns) * SMALL_TALK_SHARE:
        stretches.pop(0)
    return [
        (next(filter(None, map(agenda.get, reversed(stretch))), ""), turns[stretch.start : stretch.stop])
        for stretch in stretches
    ]


def _longest_talks(said: Sequence[Message]) -> list[list[Message]]:
    talks: dict[tuple[int, object], list[Message]] = defaultdict(list)
    for message in said:
        talks[message.channel_id, message.meeting or message.thread or message.window_id].append(message)
    longest = sorted(talks.values(), key=len, reverse=True)[:MAX_TOPICS]
    return [talk for talk in longest if len(talk) >= MIN_MESSAGES]


def _weights(phrases: Sequence[Phrase], spread: Counter[Stems], talks: int) -> dict[Stems, float]:
    """High for what this talk repeats and the others leave alone. A plain word alone says least."""
    counts = Counter(one.stems for one in phrases)
    capitalised = Counter(one.stems for one in phrases if not one.text.islower())
    weights = {}
    for stems, count in counts.items():
        is_name, is_compound = 2 * capitalised[stems] > count, len(stems) > 1 and count > 1
        shape = 1 + 1.2 * is_compound + 0.5 * is_name + stems[-1].isdigit()
        weights[stems] = (count - 0.8) ** 0.7 * math.log(1 + talks / spread[stems]) * shape
    return weights


def _key_phrases(phrases: Sequence[Phrase], weights: dict[Stems, float], title: str) -> tuple[str, ...]:
    """Those that add to the title."""
    spellings: dict[Stems, Counter[str]] = defaultdict(Counter)
    for one in phrases:
        spellings[one.stems][one.text] += 1
    chosen: list[Stems] = []
    used = subjects_of(title)
    ranked = sorted(weights, key=lambda stems: (-weights[stems], -len(stems)))[: 10 * PHRASES_IN_LABEL]
    for stems in ranked:
        # A word that mostly comes in one phrase goes by that phrase.
        usual = max(2, spellings[stems].total() / 2.5)
        fuller = [other for other in ranked if set(stems) < set(other) and spellings[other].total() >= usual]
        best = max(fuller, key=len, default=stems)
        if used.isdisjoint(best):
            chosen.append(best)
            used.update(best)
    return tuple(spellings[stems].most_common(1)[0][0] for stems in chosen[: PHRASES_IN_LABEL - bool(title)])


def _gist(talk: Sequence[Message], weights: dict[Stems, float]) -> tuple[Message, str]:
    def worth(position: int, sentence: str) -> float:
        about = sum(weights.get(stems, 0) for stems in {one.stems for one in phrases_of(sentence)})
        # Whoever opens a subject explains it; later remarks assume it.
        lead = (1 + bool(_INTRODUCES.search(sentence))) * (1 - 0.6 * position / len(talk))
        lead *= 0.2 if opens_an_item(sentence) else 1  # the title has that already
        return float(about / (len(sentence) + 60) ** 0.5 * fluency(sentence) * lead)

    scored = [
        # A caption that starts in lower case is the rest of a sentence.
        (worth(position, sentence) / (1 + (bool(message.meeting) and whole[0].islower())), message, sentence)
        for position, message in enumerate(talk)
        for whole in sentences_of(message.text)
        for sentence in [without_preamble(whole)]
    ]
    return max(scored, key=lambda one: one[0])[1:]
