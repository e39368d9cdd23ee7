"""What could serve as the answer: current facts, and messages that belong to no fact."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from memory.db.columns import among
from memory.diary.reads import Message, get_messages
from memory.facts.chains import Chains
from memory.facts.reads import Fact, describe_facts
from memory.facts.tables import fact_source_links, facts
from memory.facts.vocabulary import Status
from memory.index.bm25 import best
from memory.index.entries import Trait
from memory.index.resident import Scores
from memory.recall.rank import Weighed
from memory.recall.search import Search

TOP_MESSAGES = 24
CITING_MESSAGES = 10
MATCHING_FACTS = 14
SIMILAR_FACTS = 6
QUOTATIONS = 6
TELLING_TERMS = 12


@dataclass(frozen=True, slots=True)
class Option:
    fact: Fact | None
    messages: tuple[Message, ...]  # the one that states it first; for a quotation, then its question or reply
    reply: Message | None = None  # what was said right after a quotation

    @property
    def stating(self) -> Message:
        return self.messages[0]

    @property
    def text(self) -> str:
        return self.fact.statement if self.fact else " ".join(message.text for message in self.messages)


class Options:
    """Follows every hit to the current end of its chain."""

    def __init__(self, search: Search, weighed: Weighed, chances: Scores) -> None:
        self._search, self._weighed = search, weighed
        ids = search.messages.index.ids[weighed.rows]
        self.chance_of = dict(zip(ids.tolist(), chances.tolist(), strict=True))
        top = best(chances, TOP_MESSAGES)
        self._ids = ids
        nearby = {id_ for place in top[:CITING_MESSAGES] for id_ in self._around(place).values()}
        wanted = {*ids[top].tolist(), *nearby}
        self._messages = get_messages(search.connection, search.viewer, wanted)
        self._citing: dict[int, list[int]] = defaultdict(list)
        self._misread: set[int] = set()
        self._load_citations(wanted)
        self._matching = self._matching_facts()
        cited = {fact_id for fact_ids in self._citing.values() for fact_id in fact_ids}
        self.chains = Chains(
            search.connection, search.viewer.channel_ids, cited | self._matching, search.question.as_of
        )
        self._statuses = self._statuses_of_cited()
        usable = [place for place in top.tolist() if self._is_usable(int(ids[place]))]
        self.ranked = [self._messages[ids[place]] for place in usable]
        quotations = [option for place in usable[:CITING_MESSAGES] if (option := self._quotation(place))]
        distinct = {option.stating.id: option for option in quotations}.values()
        self.all = [*self._current_facts(), *list(distinct)[:QUOTATIONS]]

    def is_outdated(self, message_id: int) -> bool:
        statuses = self._statuses[message_id]
        return Status.ARCHIVED in statuses and Status.ACTIVE not in statuses

    def earlier_chances(self, fact: Fact) -> list[float]:
        """Of the messages behind what this fact replaced."""
        replaced = set(fact.standing.replaces)
        return [self.chance_of[id_] for id_, cited in self._citing.items() if replaced.intersection(cited)]

    def around(self, message_id: int) -> list[Message]:
        """Its neighbours that were loaded and still hold, in the order said."""
        ids = [
            id_
            for place in np.flatnonzero(self._ids == message_id).tolist()
            for id_ in self._around(place).values()
        ]
        return [self._messages[id_] for id_ in ids if self._is_usable(id_) and not self.is_outdated(id_)]

    def neighbours(self, option: Option) -> list[int]:
        """The two messages before its own and the one after, which may be all that names its subject."""
        scope = self._search.messages
        rows = scope.rows_of([message.id for message in option.messages[:4]])
        if not len(rows):
            return []
        index = scope.index
        rows = rows[index.windows[rows] == index.windows[rows[0]]]
        order, places = index.conversation(int(index.channels[rows[0]])), index.places_of(rows)
        near = order.take([places.min() - 2, places.min() - 1, places.max() + 1], mode="clip")
        return list(
            index.ids[near[scope.mask[near] & (index.windows[near] == index.windows[rows[0]])]].tolist()
        )

    def _load_citations(self, message_ids: set[int]) -> None:
        links = select(fact_source_links.c.message_id, facts.c.id, facts.c.is_misread).join(facts)
        for message_id, fact_id, is_misread in self._search.connection.execute(
            links.where(among(fact_source_links.c.message_id, message_ids))
        ):
            self._citing[message_id].append(fact_id)
            if is_misread:
                self._misread.add(fact_id)

    def _matching_facts(self) -> set[int]:
        """With those most like the best one, which may have replaced it in other words and with no link."""
        scope = self._search.facts
        rows = self._search.probe.shortlist(scope, MATCHING_FACTS, of_messages=False)
        if len(rows):
            terms = list(dict.fromkeys(scope.index.terms_in(rows[:1]).tolist()))[:TELLING_TERMS]
            shared = scope.bm25.scores([scope.bm25.match(term) for term in terms])
            sharing = np.flatnonzero(shared > 0)
            by_meaning = scope.nearest(scope.index.vectors[rows[0]], SIMILAR_FACTS)
            rows = np.concatenate([rows, by_meaning, sharing[best(shared[sharing], SIMILAR_FACTS)]])
        return set(scope.index.ids[rows].tolist())

    def _current_facts(self) -> list[Option]:
        top = [message.id for message in self.ranked[:CITING_MESSAGES]]
        top += [beside.id for id_ in top[:2] for beside in self.around(id_)]
        cited = {fact_id for id_ in top for fact_id in self._citing.get(id_, ())}
        standings = [self.chains.standing(id_) for id_ in (self._matching | cited) & self.chains.nodes.keys()]
        standings = [self.chains.standing(s.folded_into) if s.folded_into else s for s in standings]
        heads = {standing.head for standing in standings if standing.head}
        heads |= {rival for head in heads for rival in self.chains.standing(head).disputes}
        described = describe_facts(self._search.connection, self._search.viewer, self.chains, sorted(heads))
        indexed = self._search.facts.index.rows_of(list(described)) >= 0
        return [
            Option(fact, tuple(item.message for item in fact.evidence))
            for fact, is_indexed in zip(described.values(), indexed, strict=True)
            if fact.evidence and is_indexed
        ]

    def _quotation(self, place: int) -> Option | None:
        free = {
            offset: self._messages[id_]
            for offset, id_ in self._around(place).items()
            if self._is_usable(id_) and not self.is_outdated(id_)
        }
        if 0 not in free or Status.ACTIVE in self._statuses[free[0].id]:
            return None
        # The reply to a question is what answers, whichever of the two matched.
        stating = int(self._asks(place))
        message = free.get(stating)
        if message is None or message.is_noise or Status.ACTIVE in self._statuses[message.id]:
            return None
        is_reply = stating - 1 in free and self._asks(place + stating - 1)
        return Option(None, (message, free[stating - 1]) if is_reply else (message,), free.get(stating + 1))

    def _around(self, place: int) -> dict[int, int]:
        stretches = self._weighed.stretches
        places = range(max(place - 1, stretches.starts[place]), min(place + 3, stretches.ends[place]))
        return {other - place: int(self._ids[other]) for other in places}

    def _asks(self, place: int) -> bool:
        return bool(self._search.messages.index.traits[self._weighed.rows[place]] & Trait.QUESTION.value)

    def _statuses_of_cited(self) -> dict[int, set[Status]]:
        """By message, those of the facts that rest on it. A misreading says nothing against the words."""
        statuses: dict[int, set[Status]] = defaultdict(set)
        for message_id, fact_ids in self._citing.items():
            for fact_id in self.chains.nodes.keys() & fact_ids:
                status = self.chains.status(fact_id)
                if not (status is Status.INVALIDATED and fact_id in self._misread):
                    statuses[message_id].add(status)
        return statuses

    def _is_usable(self, message_id: int) -> bool:
        """Words that an admin ruled false never serve."""
        return message_id in self._messages and Status.INVALIDATED not in self._statuses[message_id]
