"""Refine: chooses the answer, or none, and gathers what must be shown with it."""

from dataclasses import dataclass, replace

import numpy as np

from memory.diary.reads import Message
from memory.facts.reads import Fact, describe_facts
from memory.odds import softmax
from memory.recall.cues import REASON, has_cue
from memory.recall.finalists import Finalists
from memory.recall.options import Option, Options
from memory.recall.pending import find_pending
from memory.recall.phrasing import Intent
from memory.recall.question import Hit, Recollection
from memory.recall.search import Search

MIN_CONFIDENCE = 0.5
CLOSE_CALL = 0.07  # a second option's chance, against the first's
RELATED = 0.05
ON_THE_SUBJECT = 0.02
SHOWN_FACTS = 3
SHOWN_REPLACED = 5
SHOWN_REASONS = 2
HITS = 10
ANSWER_WEIGHT = 3  # in the order of the messages, what a sure answer is worth against the best match

NOTHING = Recollection((), (), (), None, (), (), ())


@dataclass(frozen=True, slots=True)
class Judged:
    option: Option
    chance: float


def judge(search: Search, options: Options, baseline: float) -> list[Judged]:
    """Best first. What the chances leave short of 1 is the chance that nothing was settled."""
    if not options.all:
        return []
    finalists = Finalists(search, options, baseline)
    chances = softmax(np.append(finalists.scores(), np.float32(0)))[:-1].tolist()
    return sorted(map(Judged, finalists.all, chances), key=lambda judged: -judged.chance)


def refine(search: Search, options: Options, judged: list[Judged]) -> Recollection:
    confidence = sum(one.chance for one in judged)
    if confidence < MIN_CONFIDENCE:
        return replace(NOTHING, hits=best_hits(options, judged), confidence=confidence)
    judged = _newest_side_first(judged)
    lead, *others = judged
    top = max(one.chance for one in judged)
    close = [
        one.option for one in others if one.chance >= CLOSE_CALL * top and _adds_to(lead.option, one.option)
    ]
    common = replace(
        NOTHING,
        hits=best_hits(options, judged, lead.option),
        confidence=confidence,
        runner_up=(close[0].fact or close[0].stating) if close else None,
        reasons=_reasons(options, lead.option) if search.probe.recoded.intent is Intent.WHY else (),
    )
    fact = lead.option.fact
    if fact is None:
        exchange = sorted(lead.option.messages, key=lambda message: (message.said_at, message.id))
        return replace(common, quotation=Hit(lead.option.stating), exchange=tuple(exchange))
    related = [one.option.fact for one in others if one.option.fact and one.chance >= RELATED * top]
    return replace(
        common,
        facts=(fact, *related)[:SHOWN_FACTS],
        replaced=_described(search, options, fact.standing.replaces[:SHOWN_REPLACED]),
        disputes=_described(search, options, fact.standing.disputes[:SHOWN_FACTS]),
        pending=find_pending(search, fact, options.ranked),
    )


def best_hits(options: Options, judged: list[Judged], lead: Option | None = None) -> tuple[Hit, ...]:
    """A current fact's evidence rises, even where only the old wording matched the question."""
    messages = {message.id: message for message in options.ranked}
    worth = {id_: options.chance_of[id_] * (0.5 if options.is_outdated(id_) else 1) for id_ in messages}
    scale = ANSWER_WEIGHT * max(worth.values(), default=1)
    for one in judged:
        stating = one.option.stating
        messages[stating.id] = stating
        worth[stating.id] = worth.get(stating.id, 0) + scale * one.chance
    if lead:
        worth[lead.stating.id] = np.inf
    ids = sorted(worth, key=lambda id_: -worth[id_])[:HITS]
    return tuple(Hit(messages[id_], options.is_outdated(id_)) for id_ in ids)


def _newest_side_first(judged: list[Judged]) -> list[Judged]:
    best = judged[0].option.fact
    rivals = best.standing.disputes if best else ()
    # A dispute is only a suspicion, and its other side may have nothing to do with the question.
    relevant = (one for one in judged if one.chance >= ON_THE_SUBJECT * judged[0].chance)
    sides = [judged[0], *(one for one in relevant if one.option.fact and one.option.fact.id in rivals)]
    newest = max(sides, key=lambda one: one.option.stating.said_at)
    return [newest, *(one for one in judged if one is not newest)]


def _adds_to(lead: Option, other: Option) -> bool:
    is_disputed = lead.fact and other.fact and other.fact.id in lead.fact.standing.disputes
    return not is_disputed and other.stating not in lead.messages


def _reasons(options: Options, lead: Option) -> tuple[Message, ...]:
    beside = {
        m.id: m for said in lead.messages[:4] for m in options.around(said.id) if m not in lead.messages
    }
    worth = {
        id_: options.chance_of[id_] * (5 if has_cue(REASON, message.text) else 1)
        for id_, message in beside.items()
        if not message.is_noise
    }
    return tuple(beside[id_] for id_ in sorted(worth, key=lambda id_: -worth[id_])[:SHOWN_REASONS])


def _described(search: Search, options: Options, fact_ids: tuple[int, ...]) -> tuple[Fact, ...]:
    return tuple(describe_facts(search.connection, search.viewer, options.chains, fact_ids).values())
