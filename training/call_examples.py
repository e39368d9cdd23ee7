"""What the network should say of each sentence of a call."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from random import Random

from memory.consolidation.local.clauses import content_words
from memory.consolidation.local.lines import Line, Tag, window_lines
from memory.consolidation.local.passages import (
    KINDS,
    Act,
    Bearing,
    Note,
    Tokenize,
    Tokens,
    claim_tokens,
    cut_passages,
    line_tokens,
)
from memory.facts.vocabulary import Kind
from training.calls import Call, Label
from training.examples import Example
from training.labels import UNKNOWN, LineLabel

KIND_OF_ROLE = {"D": Kind.DECISION, "A": Kind.COMMITMENT, "S": Kind.FACT}
# How often each is taught as a fact, so that the network's confidence also says how much a fact matters.
STATES_SHARE = {("D", 2): 1, ("A", 2): 1, ("D", 1): 0.7, ("A", 1): 0.7, ("S", 2): 0.8}
IDLE_SHARE = 0.5  # of the passages with no label, those that are taught


def call_examples(call: Call, tokenize: Tokenize, random: Random) -> Iterator[Example]:
    labels = random.choice(call.labellings)
    points = _points(labels)
    lines = window_lines(call.window)[random.randrange(6) :]
    tokens = [line_tokens(line, tokenize) for line in lines]
    for shown, judged in cut_passages(tokens):
        said = {number: labels[lines[number].message.id] for number in shown}
        if set(said.values()) == {Label()} and random.random() > IDLE_SHARE:
            continue
        taught = [_line_label(said[n], lines[n], tokens[n], tokenize, random) for n in shown]
        settled = {points[lines[number].message.id] for number in shown if said[number].settles}
        for number, label in zip(shown, taught, strict=True):
            point = points[lines[number].message.id]
            if point in settled and said[number].gives_subject and label.act != Act.STATES:
                label.act, label.keeps = Act.SUPPORTS, [1] * len(label.keeps)
            if point in settled or label.act == Act.STATES:
                label.facts.add(point)
            if number >= judged.stop:
                label.act = UNKNOWN
        yield Example(tokens[shown.start : shown.stop], taught)


def point_pairs(call: Call, tokenize: Tokenize, random: Random) -> Iterator[Example]:
    """A chair says a ruling several times, and the next ruling in much the same words."""
    labels, wordings = random.choice(call.labellings), defaultdict(list)
    for message, label, point in zip(call.window.messages, labels, _points(labels), strict=True):
        if label.settles and not label.lacks_subject:
            wordings[point].append(message.text)

    def pair(older: str, newer: str, bearing: Bearing) -> Example:
        claims = ((older, Tag.OLDER_CLAIM), (newer, Tag.NEWER_CLAIM))
        return Example([claim_tokens([text], tag, tokenize) for text, tag in claims], bearing=bearing)

    earlier: list[str] = []
    for texts in wordings.values():
        yield from (pair(*both, Bearing.REPEATS) for both in pairwise(texts))
        if earlier and random.random() < 0.5:
            words = content_words(texts[0])
            yield pair(max(earlier, key=lambda t: len(content_words(t) & words)), texts[0], Bearing.UNRELATED)
        earlier += texts


def notes_of(label: Label) -> list[float]:
    notes = {
        Note.INFORMS: label.grade > 0,
        Note.IS_KEY: label.grade > 1,
        Note.INTRODUCES: label.role == "P",
        Note.LACKS_SUBJECT: label.lacks_subject if label.settles else UNKNOWN,
        Note.OPENS_TOPIC: label.opens_topic,
    }
    return [notes[note] for note in Note]


def states_share(label: Label) -> float:
    return STATES_SHARE.get((label.role, label.grade), 0)


def _points(labels: list[Label]) -> list[str]:
    """A sentence that gives another its subject is part of that one's point."""
    points, giver = [label.point or str(place) for place, label in enumerate(labels)], None
    for place, label in enumerate(labels):
        if label.lacks_subject and giver is not None:
            points = [points[place] if point == points[giver] else point for point in points]
        if label.gives_subject:
            giver = place
    return points


def _line_label(label: Label, line: Line, tokens: Tokens, tokenize: Tokenize, random: Random) -> LineLabel:
    taught = LineLabel([UNKNOWN] * len(line.clauses))
    if label.role in KIND_OF_ROLE:
        taught.kind = KINDS.index(KIND_OF_ROLE[label.role])
    if random.random() < states_share(label):
        taught.act = Act.STATES
    taught.notes = notes_of(label)
    text, start = line.message.text, line.span.start
    first, last = (len(tokenize(text[start : max(start, end)])) for end in label.title or (0, 0))
    taught.titles = [first <= place < last for place in range(sum(map(len, tokens.clauses)))]
    return taught
