"""Questions, each beside a claim that settles it or a near miss that does not."""

from collections.abc import Iterator

import numpy as np

from memory.consolidation.local.clauses import content_words
from memory.consolidation.local.lines import Tag
from training.claims import Claims
from training.corpus import Fact, Question
from training.examples import Example

SHARED_WORD_WEIGHT = 0.12  # against a cosine: search offers what shares words, whatever it means
ASKED_SHARE = 0.75


def question_examples(claims: Claims, vectors: dict[str, np.ndarray]) -> Iterator[Example]:
    """`vectors` has one for each fact's id and each question's text."""
    for question in claims.workspace.questions:
        if claims.random.random() < ASKED_SHARE:
            for words, answers in _offers(claims, question, vectors):
                lines = [claims.tokens([question.text], Tag.QUESTION), claims.tokens(words, Tag.ANSWER)]
                yield Example(lines, answers=answers)


def _offers(
    claims: Claims, question: Question, vectors: dict[str, np.ndarray]
) -> Iterator[tuple[list[str], bool]]:
    workspace, random, asked = claims.workspace, claims.random, content_words(question.text)
    answer = workspace.facts.get(question.fact or "")
    origin = answer and workspace.origin(answer)
    if answer:
        yield _as_recalled(claims, answer), True
        # Which of a chain is current is for recall to say. Only the newer has the reason for a change.
        if (earlier := workspace.ancestors(answer)) and question.type != "why" and random.random() < 0.5:
            yield _as_recalled(claims, random.choice(earlier)), True

    def lure(fact: Fact) -> float:
        shared = len(asked & content_words(" ".join(claims.quotes(fact))))
        return float(vectors[fact.id] @ vectors[question.text]) + SHARED_WORD_WEIGHT * shared

    others = sorted((f for f in claims.facts if workspace.origin(f) is not origin), key=lure, reverse=True)
    for place in {int(random.expovariate(rate)) for rate in (1.2, 0.25)[: random.choice((1, 2, 2))]}:
        yield from ((_as_recalled(claims, fact), False) for fact in others[place : place + 1])
    said = workspace.cited()
    idle = [m.text for m in workspace.messages if m.id not in said and asked & content_words(m.text)]
    if idle and random.random() < (0.35 if answer else 0.8):
        yield [max(idle, key=lambda text: len(asked & content_words(text)) + 1.5 * random.random())], False


def _as_recalled(claims: Claims, fact: Fact) -> list[str]:
    """A statement that the local model made reads in the order said, with no break between messages."""
    if claims.random.random() < 0.5:
        return claims.wording(fact)
    said = sorted(fact.states[:1] + fact.supports[:2])
    return [" ".join(claims.workspace.messages[id_].text for id_ in said)]
