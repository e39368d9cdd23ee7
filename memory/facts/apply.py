"""Validates and applies Memory Change Requests, whether a model, a rule or a person asks."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, select

from memory.access.tables import people
from memory.db.columns import AnyRow, among
from memory.diary.masking import masked_line
from memory.diary.tables import messages
from memory.entities.mentions import add_mentions
from memory.errors import RefusedChangeError
from memory.facts.chains import Chains
from memory.facts.evidence import cited_messages, strength_of
from memory.facts.ledger import Ledger
from memory.facts.log import Change, Fields, Link
from memory.facts.requests import (
    SYSTEM,
    Actor,
    ActorKind,
    ArchiveFact,
    CorrectStatementTypo,
    CreateFact,
    InvalidateFact,
    LinkFacts,
    Operation,
    ReactivateFact,
    Request,
    UpdateStrength,
    WithdrawFact,
)
from memory.facts.rulings import earlier_ruling
from memory.facts.tables import Use, fact_links, fact_source_links, facts, wordings
from memory.facts.typos import only_respells
from memory.facts.vocabulary import MAX_STATEMENT_CHARS, Kind, Relation, Role, Status, fact_label
from memory.index.entries import index_facts


def apply_requests(connection: Connection, actor: Actor, requests: Sequence[Request]) -> list[int]:
    """All or nothing; raises RefusedChangeError. Returns the id of the fact that each request was about."""
    with connection.begin_nested():
        applier = _Applier(Ledger(connection, actor))
        fact_ids = [applier.apply(request) for request in requests]
        _settle_chains(connection, applier.unsettled)
        index_facts(connection, applier.reworded)
    return fact_ids


class _Applier:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._connection = ledger.connection
        self._actor = ledger.actor.kind
        self._aliases: dict[int, int] = {}
        self.unsettled: set[int] = set()
        self.reworded: set[int] = set()

    def apply(self, request: Request) -> int:
        if isinstance(request, CreateFact):
            return self._create(request)
        if isinstance(request, WithdrawFact) and request.is_rewritten:
            return self._let_go_of_evidence(self._ledger.fact(request.fact_id))
        fact = self._fact(request.fact_id)
        match request:
            case UpdateStrength():
                self._update_strength(fact, request)
            case ArchiveFact():
                self._archive(fact, request)
            case InvalidateFact():
                self._invalidate(fact, request)
            case ReactivateFact():
                self._reactivate(fact, request)
            case LinkFacts():
                self._link(fact, request)
            case WithdrawFact():
                self._withdraw(fact)
            case CorrectStatementTypo():
                self._correct_typo(fact, request)
        return int(fact.id)

    def _fact(self, fact_id: int) -> AnyRow:
        fact = self._ledger.fact(self._aliases.get(fact_id, fact_id))
        _require(
            fact.status is not Status.WITHDRAWN, f"{fact_label(fact.id)} was withdrawn: its evidence is gone."
        )
        return fact

    def _create(self, request: CreateFact) -> int:
        _require(bool(request.evidence), "A fact needs evidence.")
        _require(0 <= request.confidence <= 1, "Confidence must lie between 0 and 1.")
        _require(request.said_at is None or self._actor is ActorKind.PERSON, "Only a person can date a fact.")
        cited = cited_messages(self._connection, request.evidence)
        is_commitment = request.kind is Kind.COMMITMENT
        if is_commitment and request.owner_id is not None:
            owner = self._connection.scalar(select(people.c.id).where(people.c.id == request.owner_id))
            _require(owner is not None, "The owner is nobody we know.")
        fields = Fields(
            channel_id=cited[0].channel_id,
            kind=request.kind,
            status=Status.ACTIVE,
            verdict=None,
            strength=strength_of(request.confidence, [(m.author_id, m.window_id) for m in cited], False),
            confidence=request.confidence,
            said_at=request.said_at or cited[0].said_at,
            author_id=cited[0].author_id,
            owner_id=request.owner_id if is_commitment else None,
            due=request.due if is_commitment else None,
            extractor=self._ledger.actor.name or self._actor.value,
            is_misread=False,
            is_doubted=False,
        )
        first, *others = request.evidence
        evidence = [(first, Role.STATES), *((quote, Role.SUPPORTS) for quote in others)]
        fact_id = self._ledger.create(fields, _checked_statement(request.statement), evidence)
        add_mentions(self._connection, fact_id, cited[0].channel_id, request.mentions)
        if request.alias is not None:
            self._aliases[request.alias] = fact_id
        self.reworded.add(fact_id)
        return fact_id

    def _update_strength(self, fact: AnyRow, request: UpdateStrength) -> None:
        """Also lets go of evidence whose quote was erased."""
        cited = cited_messages(self._connection, request.evidence, fact.channel_id)
        known = self._connection.execute(
            select(messages.c.id, messages.c.author_id, messages.c.window_id, wordings.c.text)
            .select_from(fact_source_links.join(messages).join(wordings))
            .where(fact_source_links.c.fact_id == fact.id)
        ).all()
        kept = {row.id: row for row in known if row.text is not None}
        new = [(quote, Role.REPEATS) for quote in request.evidence if quote.message_id not in kept]
        dropped = [row.id for row in known if row.id not in kept]
        is_doubted = fact.is_doubted if request.is_doubted is None else request.is_doubted
        if new or dropped or is_doubted != fact.is_doubted:
            voices = [(message.author_id, message.window_id) for message in (*kept.values(), *cited)]
            after = Fields(strength=strength_of(fact.confidence, voices, is_doubted), is_doubted=is_doubted)
            change = Change(after=after, added=self._ledger.cite(fact.id, new), dropped=dropped)
            self._ledger.change(fact, request.operation, change)

    def _archive(self, fact: AnyRow, request: ArchiveFact) -> None:
        _require(self._actor is ActorKind.PERSON, "Only a person or a replacement archives a fact.")
        _require(fact.verdict is None, f"{fact_label(fact.id)} is already {fact.verdict}.")
        self._rule(fact, request, Fields(status=Status.ARCHIVED, verdict=Status.ARCHIVED))

    def _invalidate(self, fact: AnyRow, request: InvalidateFact) -> None:
        _require(bool(request.reason.strip()), "Say why the fact is wrong.")
        _require(fact.status is not Status.INVALIDATED, f"{fact_label(fact.id)} is already invalidated.")
        if self._actor is not ActorKind.PERSON:
            self._ledger.report(fact.id, request.reason)
            return
        after = Fields(status=Status.INVALIDATED, verdict=Status.INVALIDATED, is_misread=request.is_misread)
        self._rule(fact, request, after)

    def _reactivate(self, fact: AnyRow, request: ReactivateFact) -> None:
        """Undoes a verdict. A fact that something replaces stays archived until that link is severed."""
        _require(self._actor is ActorKind.PERSON, "Only a person restores a fact.")
        _require(fact.verdict is not None, f"There is no verdict on {fact_label(fact.id)} to undo.")
        self._rule(fact, request, Fields(status=Status.ACTIVE, verdict=None, is_misread=False))

    def _rule(
        self, fact: AnyRow, request: ArchiveFact | InvalidateFact | ReactivateFact, after: Fields
    ) -> None:
        self._ledger.change(fact, request.operation, Change(after=after), request.reason)
        self._ledger.close_reports(fact.id)
        self.unsettled.add(fact.id)

    def _link(self, fact: AnyRow, request: LinkFacts) -> None:
        target = self._fact(request.target_id)
        _require(target.id != fact.id, "A fact cannot be linked to itself.")
        if request.relation is Relation.REPLACES:
            is_newer = (fact.said_at, fact.id) > (target.said_at, target.id)
            _require(is_newer, "A fact can replace only one that was said before it.")
        if request.relation is Relation.FULFILS:
            _require(target.kind is Kind.COMMITMENT, "Only a commitment can be fulfilled.")
        pair = (fact.id, target.id)
        existing = self._connection.execute(
            select(fact_links).where(among(fact_links.c.source_id, pair), among(fact_links.c.target_id, pair))
        ).all()
        if self._actor is not ActorKind.PERSON:
            _require(not request.sever, "Only a person severs a link.")
            ruling = None if existing else earlier_ruling(self._connection, *pair)
            if existing or (ruling and ruling.is_severed):
                return
            if ruling and request.relation is Relation.CONFLICTS_WITH:
                older, newer = sorted((fact, target), key=lambda one: (one.said_at, one.id))
                self._link(newer, LinkFacts(newer.id, Relation.REPLACES, older.id))
                return
        for reverse in (row for row in existing if row.source_id == target.id and not row.is_severed):
            severed = Link(target_id=fact.id, relation=reverse.relation, is_severed=True)
            self._ledger.write(target.id, request.operation, Change(link=severed))
        link = Link(target_id=target.id, relation=request.relation, is_severed=request.sever)
        self._ledger.write(fact.id, request.operation, Change(link=link))
        self.unsettled.update(pair)

    def _withdraw(self, fact: AnyRow) -> None:
        statement = self._connection.scalar(select(wordings.c.text).where(wordings.c.id == fact.statement_id))
        _require(self._actor is ActorKind.SYSTEM and statement is None, "Only erasure withdraws a fact.")
        self._ledger.change(fact, Operation.WITHDRAW_FACT, Change(after=Fields(status=Status.WITHDRAWN)))
        self._ledger.close_reports(fact.id)
        self.unsettled.add(fact.id)

    def _let_go_of_evidence(self, fact: AnyRow) -> int:
        _require(
            self._actor is ActorKind.SYSTEM and fact.status is Status.WITHDRAWN, "Only an edit does that."
        )
        cited = self._connection.scalars(select(fact_source_links.c.message_id).filter_by(fact_id=fact.id))
        self._ledger.change(fact, Operation.WITHDRAW_FACT, Change(dropped=list(cited)))
        return int(fact.id)

    def _correct_typo(self, fact: AnyRow, request: CorrectStatementTypo) -> None:
        statement = _checked_statement(request.statement)
        _require(
            only_respells(self._connection, fact.id, statement),
            "That changes more than spelling. A new meaning needs a new fact.",
        )
        change = Change(after=Fields(statement_id=self._ledger.word(fact.id, Use.STATEMENT, statement)))
        self._ledger.change(fact, request.operation, change)
        self.reworded.add(fact.id)


def _settle_chains(connection: Connection, fact_ids: set[int]) -> None:
    """Stores what holds within each channel. Links across channels take effect when they are read."""
    if not fact_ids:
        return
    by_channel: dict[int, list[int]] = defaultdict(list)
    located = select(facts.c.id, facts.c.channel_id).where(among(facts.c.id, fact_ids))
    for fact_id, channel_id in connection.execute(located):
        by_channel[channel_id].append(fact_id)
    ledger = Ledger(connection, SYSTEM)
    for channel_id, ids in by_channel.items():
        chains = Chains(connection, {channel_id}, ids)
        for node in chains.nodes.values():
            status = Status.ACTIVE if chains.status(node.id) is Status.ACTIVE else Status.ARCHIVED
            if node.status in (Status.ACTIVE, Status.ARCHIVED) and node.status is not status:
                operation = Operation.REACTIVATE_FACT if status is Status.ACTIVE else Operation.ARCHIVE_FACT
                ledger.change(ledger.fact(node.id), operation, Change(after=Fields(status=status)))


def _checked_statement(statement: str) -> str:
    text = masked_line(statement)
    _require(bool(text), "A fact needs a statement.")
    _require(len(text) <= MAX_STATEMENT_CHARS, f"A statement has at most {MAX_STATEMENT_CHARS:,} characters.")
    return text


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise RefusedChangeError(otherwise)
