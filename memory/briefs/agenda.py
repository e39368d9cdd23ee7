"""A meeting's topics in the order discussed, each with its title and the sentences worth quoting."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from memory.briefs.fluency import fluency
from memory.briefs.key_phrases import PHRASES_IN_LABEL, KeyPhrases, key_phrases
from memory.briefs.minutes import Sentence, take_minutes
from memory.briefs.phrases import subjects_of
from memory.briefs.stretches import OPENS, into_stretches
from memory.briefs.topics import Highlight, Topic, speakers_in
from memory.consolidation.local.passages import Note
from memory.diary.reads import Message

MAX_TOPICS, MAX_HIGHLIGHTS = 14, 4
LIKELY_TITLE, SURE_TITLE = 0.15, 0.5
TITLE_HALVED_AT, TITLE_REACH = 6, 16  # sentences into the topic
SMALL_TALK_WORTH, SMALL_TALK_SHARE = 0.55, 0.25
SAME_POINT = 0.6  # of the shorter sentence's subjects
INTRODUCTION_BONUS = 1.0
FLUENCY_POWER = 0.25
CENTRALITY_SHARE = 0.02

Told = Collection[tuple[int, str]]  # sentences shown elsewhere in the recap, with their messages' ids


def agenda_of(said: Sequence[Message], told: Told) -> list[Topic]:
    sentences = take_minutes([message for message in said if not message.is_aside] or said)
    openings = np.array([one.chance(Note.OPENS_TOPIC) for one in sentences], np.float32)
    stretches = into_stretches([one.text for one in sentences], openings, MAX_TOPICS)
    items = [sentences[stretch.start : stretch.stop] for stretch in stretches]
    if len(items) > 1 and _is_small_talk(items[0], len(sentences)):
        items.pop(0)
    found = key_phrases(([one.text for one in item] for item in items), {one.author for one in said})
    topics = []
    for item, phrases in zip(items, found, strict=True):
        turns = list(dict.fromkeys(one.message for one in item))
        if label := _title(item, phrases):
            highlights = _highlights(item, phrases, told)
            topics.append(
                Topic(label, turns[0], len(turns), speakers_in(turns), highlights, item[0].marks.span.start)
            )
    return topics


def _is_small_talk(first_item: Sequence[Sentence], sentence_count: int) -> bool:
    is_empty = max(one.worth for one in first_item) < SMALL_TALK_WORTH
    is_short = len(first_item) < SMALL_TALK_SHARE * sentence_count
    return is_empty and is_short and first_item[0].chance(Note.OPENS_TOPIC) < OPENS


def _title(item: Sequence[Sentence], phrases: KeyPhrases) -> str:
    """Said early, and in words that the talk then keeps using. A weak one is eked out with those words."""

    def merit(place: int) -> float:
        sentence = item[place]
        return (
            sentence.marks.title_chance
            * math.log(2 + phrases.weight_of(sentence.title))
            / (1 + place / TITLE_HALVED_AT)
        )

    best = max(range(len(item[:TITLE_REACH])), key=merit)
    title = item[best].title if merit(best) >= LIKELY_TITLE else ""
    named = subjects_of(title)
    if (best == 0 or merit(best) >= SURE_TITLE) and (len(named) > 1 or " " in title):
        return title
    further = [phrase for phrase in phrases.best() if named.isdisjoint(subjects_of(phrase))]
    return ", ".join([*filter(None, [title]), *further][:PHRASES_IN_LABEL])


def _highlights(item: Sequence[Sentence], phrases: KeyPhrases, told: Told) -> tuple[Highlight, ...]:
    def worth(sentence: Sentence) -> float:
        is_told = any(its_id == sentence.message.id and words in sentence.text for its_id, words in told)
        if is_told or not subjects_of(sentence.text):
            return 0
        # In a language that the model does not know, this is all that there is to go by.
        centrality = CENTRALITY_SHARE * math.log1p(phrases.weight_of(sentence.text))
        return float((sentence.worth + centrality) * fluency(sentence.text) ** FLUENCY_POWER)

    worths = list(map(worth, item))
    ranked = sorted(range(len(item)), key=lambda place: -worths[place])
    # A reader needs to know what it is about before anything else.
    lead = max(ranked, key=lambda p: worths[p] * (1 + INTRODUCTION_BONUS * item[p].chance(Note.INTRODUCES)))
    chosen = [lead]
    for place in ranked:
        if (
            len(chosen) < MAX_HIGHLIGHTS
            and worths[place]
            and not any(_repeats(item[place], item[p]) for p in chosen)
        ):
            chosen.append(place)
    return tuple(Highlight(item[place].message, item[place].text, worths[place]) for place in chosen)


def _repeats(one: Sentence, other: Sentence) -> bool:
    ours, theirs = subjects_of(one.text), subjects_of(other.text)
    return one is other or len(ours & theirs) > SAME_POINT * min(len(ours), len(theirs))
