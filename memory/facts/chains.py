"""Works out what facts stand for, given the links whose two ends someone can read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select, union_all

from memory.db.columns import among
from memory.facts.tables import fact_links, facts
from memory.facts.vocabulary import Relation, Status


@dataclass(frozen=True, slots=True)
class Node:
    id: int
    channel_id: int
    said_at: datetime
    status: Status
    verdict: Status | None


@dataclass(frozen=True, slots=True)
class Standing:
    """A fact's place among the others. Every id in it is that of a fact that is not folded."""

    status: Status
    folded_into: int | None  # it only repeats that fact, or reports it done
    repeats: tuple[int, ...]  # the facts folded into this one as restatements
    replaced_by: int | None
    head: int | None  # the chain's current fact: itself when active, none when nothing holds
    replaces: tuple[int, ...]  # newest first
    disputes: tuple[int, ...]  # newest first
    fulfilled_by: int | None
    is_unconfirmed: bool  # current again only because what replaced it was erased


class Chains:
    """The facts linked, however indirectly, to some given ones."""

    def __init__(
        self,
        connection: Connection,
        channel_ids: Collection[int],
        fact_ids: Iterable[int],
        as_of: datetime | None = None,
    ) -> None:
        self.nodes: dict[int, Node] = {}
        self._standings: dict[int, Standing] = {}
        links = self._load(connection, channel_ids, set(fact_ids), as_of)
        self._root = {fact_id: fact_id for fact_id in self.nodes}
        self._members = {fact_id: [fact_id] for fact_id in self.nodes}
        for source, target, relation in links:
            if relation is Relation.SAME_AS:
                self._fold(source, target)
        self._last_said = {
            root: max((self.nodes[member].said_at, member) for member in members)
            for root, members in self._members.items()
        }
        self._sources: dict[tuple[int, Relation], set[int]] = defaultdict(set)
        self._targets: dict[tuple[int, Relation], set[int]] = defaultdict(set)
        for source, target, relation in links:
            if self._root[source] != self._root[target]:
                self._sources[self._root[target], relation].add(self._root[source])
                self._targets[self._root[source], relation].add(self._root[target])

    def standing(self, fact_id: int) -> Standing:
        if fact_id not in self._standings:
            self._standings[fact_id] = self._standing(fact_id)
        return self._standings[fact_id]

    def _standing(self, fact_id: int) -> Standing:
        root = self._root[fact_id]
        status = self.status(root)
        later = list(self._reachable(root, self._sources))
        successors = self._in_order(other for other in later if self._was_true(other))
        current = [other for other in successors if self.status(other) is Status.ACTIVE]
        rivals = self._sources[root, Relation.CONFLICTS_WITH] | self._targets[root, Relation.CONFLICTS_WITH]
        disputes = [other for other in rivals if status is Status.ACTIVE and self.status(other) is status]
        fulfilled = self._in_order(filter(self._was_true, self._sources[root, Relation.FULFILS]))
        is_active = status is Status.ACTIVE
        return Standing(
            status=status,
            folded_into=self.folded_into(fact_id),
            repeats=tuple(member for member in self._in_order(self._members[root]) if member != fact_id),
            replaced_by=successors[0] if successors else None,
            head=root if is_active else (current[-1] if current else None),
            replaces=tuple(self._in_order(filter(self._was_true, self._reachable(root, self._targets))))[
                ::-1
            ],
            disputes=tuple(self._in_order(disputes))[::-1],
            fulfilled_by=fulfilled[0] if fulfilled else None,
            is_unconfirmed=is_active and any(self._was_erased(other) for other in later),
        )

    def folded_into(self, fact_id: int) -> int | None:
        root = self._root[fact_id]
        if reported_done := list(filter(self._was_true, self._targets[root, Relation.FULFILS])):
            return self._in_order(reported_done)[0]
        return root if root != fact_id else None

    def status(self, fact_id: int) -> Status:
        root = self._root[fact_id]
        if self.nodes[root].status is Status.WITHDRAWN:
            return Status.WITHDRAWN
        verdicts = {self.nodes[member].verdict for member in self._members[root]}
        if Status.INVALIDATED in verdicts:
            return Status.INVALIDATED
        is_replaced = any(map(self._was_true, self._reachable(root, self._sources)))
        return Status.ARCHIVED if is_replaced or Status.ARCHIVED in verdicts else Status.ACTIVE

    def _was_true(self, root: int) -> bool:
        members = [self.nodes[member] for member in self._members[root]]
        return all(node.status not in (Status.WITHDRAWN, Status.INVALIDATED) for node in members)

    def _was_erased(self, root: int) -> bool:
        return (
            self.nodes[root].status is Status.WITHDRAWN and self.nodes[root].verdict is not Status.INVALIDATED
        )

    def _reachable(self, root: int, edges: dict[tuple[int, Relation], set[int]]) -> Iterator[int]:
        """Follows replacements, through false and erased facts too: in 30, 60, 90, the 90 outdates the 30.

        Nearest first and only as far as asked, since a status usually needs just one step.
        """
        reached, frontier = {root}, {root}
        while frontier:
            frontier = {other for one in frontier for other in edges[one, Relation.REPLACES]} - reached
            reached |= frontier
            for other in frontier:
                # Folding can close a loop, as when a value returns. Time settles who is later.
                if (self._last_said[other] > self._last_said[root]) == (edges is self._sources):
                    yield other

    def _in_order(self, fact_ids: Iterable[int]) -> list[int]:
        return sorted(fact_ids, key=lambda fact_id: (self.nodes[fact_id].said_at, fact_id))

    def _fold(self, one: int, other: int) -> None:
        if Status.WITHDRAWN in (self.nodes[one].status, self.nodes[other].status):
            return
        first, second = self._in_order([self._root[one], self._root[other]])
        if first != second:
            for member in self._members.pop(second):
                self._root[member] = first
                self._members[first].append(member)

    def _load(
        self, connection: Connection, channel_ids: Collection[int], frontier: set[int], as_of: datetime | None
    ) -> list[tuple[int, int, Relation]]:
        links: set[tuple[int, int, Relation]] = set()
        seen: set[int] = set()
        columns = select(facts.c.id, facts.c.channel_id, facts.c.said_at, facts.c.status, facts.c.verdict)
        # Reasons and requirements change no fact's standing, and would join whole subjects into one chain.
        binding = select(fact_links.c.source_id, fact_links.c.target_id, fact_links.c.relation).where(
            ~fact_links.c.is_severed, fact_links.c.relation.not_in([Relation.BECAUSE_OF, Relation.REQUIRES])
        )
        while frontier:
            seen |= frontier
            loaded = (
                Node(*row) for row in connection.execute(columns.where(among(facts.c.id, frontier))).all()
            )
            readable = {
                node.id: node
                for node in loaded
                if node.channel_id in channel_ids and (as_of is None or node.said_at <= as_of)
            }
            self.nodes |= readable
            ends = (fact_links.c.source_id, fact_links.c.target_id)
            touching = connection.execute(union_all(*(binding.where(among(end, readable)) for end in ends)))
            found = {(source, target, relation) for source, target, relation in touching}
            links |= found
            frontier = {end for link in found for end in link[:2]} - seen
        return sorted(link for link in links if link[0] in self.nodes and link[1] in self.nodes)
