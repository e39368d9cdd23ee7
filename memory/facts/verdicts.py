"""What people do to facts. Each action checks who asks, then becomes Memory Change Requests."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from memory.access.viewer import Viewer
from memory.dates import find_due
from memory.db.columns import among, now
from memory.diary.notes import write_note
from memory.entities.names import find_mentions
from memory.errors import NotAllowedError, RefusedChangeError
from memory.facts.apply import apply_requests
from memory.facts.chains import Chains
from memory.facts.ledger import Ledger
from memory.facts.reads import Fact, get_fact, get_facts
from memory.facts.requests import (
    Actor,
    ActorKind,
    ArchiveFact,
    CorrectStatementTypo,
    CreateFact,
    InvalidateFact,
    LinkFacts,
    ReactivateFact,
    Request,
    UpdateStrength,
)
from memory.facts.tables import fact_links
from memory.facts.typos import only_respells
from memory.facts.vocabulary import Relation, Role, Status

CORRECTED = -1  # the alias of a correction's new fact


def actor_for(viewer: Viewer) -> Actor:
    return Actor(ActorKind.PERSON, viewer.person_id)


def may_rule_on(viewer: Viewer, fact: Fact) -> bool:
    """Admins may, and so may anyone on a fact that rests on their own words."""
    is_own = any(e.role is Role.STATES and e.message.author_id == viewer.person_id for e in fact.evidence)
    return fact.channel_id in viewer.managed_ids or is_own


@dataclass(frozen=True, slots=True)
class Verdicts:
    """One person's actions on one fact, within a write transaction."""

    connection: Connection
    viewer: Viewer
    fact: Fact

    @classmethod
    def on(cls, connection: Connection, viewer: Viewer, fact_id: int) -> "Verdicts":
        fact = get_fact(connection, viewer, fact_id)
        if fact.status is Status.WITHDRAWN:
            raise RefusedChangeError(f"{fact.label} was withdrawn: its evidence is gone.")
        return cls(connection, viewer, fact)

    def invalidate(self, reason: str, *, is_misread: bool = False) -> None:
        self._apply(self._invalidations(reason, is_misread))

    def report(self, reason: str) -> None:
        """For anyone who can read the fact: it waits for an admin."""
        if self.fact.status is Status.INVALIDATED:
            raise RefusedChangeError(f"{self.fact.label} is already invalidated.")
        Ledger(self.connection, actor_for(self.viewer)).report(
            self.fact.id, reason.strip() or "No reason given."
        )

    def dismiss_reports(self) -> None:
        self._require_admin()
        Ledger(self.connection, actor_for(self.viewer)).close_reports(self.fact.id)
        self._apply([UpdateStrength(self.fact.id, is_doubted=False)])

    def archive(self, reason: str = "") -> None:
        self._apply(self._archivings(reason))

    def restore(self) -> None:
        """Undoes a verdict or, where there is none, a replacement."""
        self._require_admin()
        same = self._with_repeats()
        nodes = Chains(self.connection, self.viewer.channel_ids, same).nodes
        requests: list[Request] = [ReactivateFact(one) for one in same if nodes[one].verdict]
        if not requests and self.fact.status is Status.ACTIVE:
            raise RefusedChangeError(f"{self.fact.label} is already active.")
        replacing = select(fact_links).where(
            among(fact_links.c.target_id, same),
            fact_links.c.relation == Relation.REPLACES,
            ~fact_links.c.is_severed,
        )
        requests = requests or [
            LinkFacts(link.source_id, Relation.REPLACES, link.target_id, sever=True)
            for link in self.connection.execute(replacing).all()
            if link.source_id in nodes
        ]
        if not requests:
            raise NotAllowedError(f"{self.fact.label} was ruled on in a channel where you are not an admin.")
        self._apply(requests)

    def correct(self, statement: str) -> int:
        """Returns the fact that now holds the statement: the same one only if spelling alone changed."""
        fact = self.fact
        self._require_standing()
        if only_respells(self.connection, fact.id, statement):
            return self._apply([CorrectStatementTypo(fact.id, statement)])[0]
        # The correction of an outdated fact takes its place in history, and overturns nothing later.
        successor = fact.standing.replaced_by
        said_at = fact.said_at if successor else max(now(), fact.said_at)
        note = write_note(self.connection, self.viewer, fact.channel_id, statement)
        due = find_due(note.text, now().astimezone(self.viewer.timezone)) or fact.due
        requests: list[Request] = [
            CreateFact(
                note.text,
                fact.kind,
                (note,),
                1.0,
                fact.owner_id,
                due,
                said_at,
                CORRECTED,
                find_mentions(note.text),
            ),
            LinkFacts(CORRECTED, Relation.REPLACES, fact.id),
        ]
        if successor:
            requests.append(LinkFacts(successor, Relation.REPLACES, CORRECTED))
        if fact.status is not Status.INVALIDATED:
            requests += self._invalidations("Corrected.", is_misread=False)
        return self._apply(requests)[0]

    def uphold(self) -> None:
        """Rules every dispute for this fact."""
        requests: list[Request] = []
        for rival in self._rivals():
            if (rival.said_at, rival.id) < (self.fact.said_at, self.fact.id):
                requests.append(LinkFacts(self.fact.id, Relation.REPLACES, rival.id))
            else:
                requests += replace(self, fact=rival)._archivings("A dispute was ruled against it.")
        self._apply(requests)

    def keep_both(self) -> None:
        """Rules that the disputed facts do not conflict."""
        ours = self._with_repeats()
        theirs = [one for rival in self._rivals() for one in (rival.id, *rival.standing.repeats)]
        source, target = fact_links.c.source_id, fact_links.c.target_id
        between = (among(source, ours) & among(target, theirs)) | (
            among(source, theirs) & among(target, ours)
        )
        links = self.connection.execute(select(fact_links).where(between)).all()
        self._apply([LinkFacts(link.source_id, link.relation, link.target_id, sever=True) for link in links])

    def _rivals(self) -> list[Fact]:
        rivals = list(get_facts(self.connection, self.viewer, self.fact.standing.disputes).values())
        if not rivals:
            raise RefusedChangeError(f"{self.fact.label} is not disputed.")
        if not {fact.channel_id for fact in (self.fact, *rivals)} <= self.viewer.managed_ids:
            raise NotAllowedError("Only an admin of both facts' channels can rule on a dispute.")
        return rivals

    def _with_repeats(self) -> list[int]:
        """A verdict covers the same fact as said in other channels, where this person may rule too."""
        repeats = get_facts(self.connection, self.viewer, self.fact.standing.repeats).values()
        return [self.fact.id, *(fact.id for fact in repeats if may_rule_on(self.viewer, fact))]

    def _archivings(self, reason: str) -> list[Request]:
        own, *repeats = self._with_repeats()
        nodes = Chains(self.connection, self.viewer.channel_ids, repeats).nodes
        return [ArchiveFact(one, reason) for one in (own, *repeats) if one == own or not nodes[one].verdict]

    def _invalidations(self, reason: str, is_misread: bool) -> list[Request]:
        if self.fact.status is Status.INVALIDATED:
            raise RefusedChangeError(f"{self.fact.label} is already invalidated.")
        return [InvalidateFact(fact_id, reason, is_misread) for fact_id in self._with_repeats()]

    def _require_admin(self) -> None:
        if self.fact.channel_id not in self.viewer.managed_ids:
            raise NotAllowedError("Only an admin can do that.")

    def _require_standing(self) -> None:
        if not may_rule_on(self.viewer, self.fact):
            raise NotAllowedError(f"Only an admin, or whoever said it, can change {self.fact.label}.")

    def _apply(self, requests: list[Request]) -> list[int]:
        self._require_standing()
        return apply_requests(self.connection, actor_for(self.viewer), requests)
