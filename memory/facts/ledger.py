"""Writes validated changes: each to its fact and to the log, together. It keeps the reports too."""

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from memory.db.columns import AnyRow, among, now
from memory.diary.masking import mask_secrets
from memory.errors import RefusedChangeError
from memory.facts.log import Change, Fields, Source
from memory.facts.requests import Actor, Operation
from memory.facts.tables import (
    Use,
    fact_evolution_log,
    fact_links,
    fact_source_links,
    facts,
    reports,
    wordings,
)
from memory.facts.vocabulary import MAX_STATEMENT_CHARS, Quote, Role, fact_label

_FACT = select(facts).where(facts.c.id == bindparam("fact"))
_ADD_FACT = insert(facts).returning(facts.c.id)
_CHANGE_FACT = update(facts).where(facts.c.id == bindparam("fact")).values(version=facts.c.version + 1)
_ADD_WORDING = insert(wordings).returning(wordings.c.id)


class Ledger:
    def __init__(self, connection: Connection, actor: Actor) -> None:
        self.connection = connection
        self.actor = actor

    def fact(self, fact_id: int) -> AnyRow:
        row = self.connection.execute(_FACT, {"fact": fact_id}).first()
        if row is None:
            raise RefusedChangeError(f"There is no fact {fact_label(fact_id)}.")
        return row

    def create(self, fields: Fields, statement: str, evidence: list[tuple[Quote, Role]]) -> int:
        fact_id: int = self.connection.execute(_ADD_FACT, fields.given() | {"version": 0}).scalar_one()
        fields.statement_id = self.word(fact_id, Use.STATEMENT, statement)
        self.write(fact_id, Operation.CREATE_FACT, Change(after=fields, added=self.cite(fact_id, evidence)))
        return fact_id

    def change(self, fact: AnyRow, operation: Operation, change: Change, reason: str = "") -> None:
        change.before = Fields(**{name: getattr(fact, name) for name in change.after.model_fields_set})
        self.write(fact.id, operation, change, reason)

    def write(self, fact_id: int, operation: Operation, change: Change, reason: str = "") -> None:
        execute = self.connection.execute
        if change.is_new_version:
            execute(_CHANGE_FACT, change.after.given() | {"fact": fact_id})
        if change.dropped:
            dropped = among(fact_source_links.c.message_id, change.dropped)
            execute(delete(fact_source_links).where(fact_source_links.c.fact_id == fact_id, dropped))
        if change.added:
            execute(insert(fact_source_links), [s.model_dump() | {"fact_id": fact_id} for s in change.added])
        if change.link:
            execute(delete(fact_links).filter_by(source_id=fact_id, target_id=change.link.target_id))
            execute(insert(fact_links), change.link.model_dump() | {"source_id": fact_id})
        entry = {
            "fact_id": fact_id,
            "operation": operation,
            "change": change.model_dump(mode="json", exclude_unset=True),
            "actor": self.actor.kind,
            "person_id": self.actor.person_id,
            "actor_name": self.actor.name,
            "reason_id": self._reason(fact_id, reason) if reason.strip() else None,
            "at": now(),
        }
        execute(insert(fact_evolution_log), entry)

    def word(self, fact_id: int, use: Use, text: str, author_id: int | None = None) -> int:
        row = {"fact_id": fact_id, "use": use, "text": text, "author_id": author_id}
        return int(self.connection.execute(_ADD_WORDING, row).scalar_one())

    def cite(self, fact_id: int, evidence: list[tuple[Quote, Role]]) -> list[Source]:
        return [
            Source(message_id=quote.message_id, role=role, quote_id=self.word(fact_id, Use.QUOTE, quote.text))
            for quote, role in evidence
        ]

    def report(self, fact_id: int, reason: str) -> None:
        """Sends a fact to review, once for each reporter."""
        identity = {"fact_id": fact_id, "person_id": self.actor.person_id, "is_closed": False}
        if self.connection.scalar(select(reports.c.id).filter_by(**identity)) is None:
            row = identity | {"reason_id": self._reason(fact_id, reason), "at": now()}
            self.connection.execute(insert(reports), row)

    def close_reports(self, fact_id: int) -> None:
        self.connection.execute(update(reports).filter_by(fact_id=fact_id).values(is_closed=True))

    def _reason(self, fact_id: int, reason: str) -> int:
        text = mask_secrets(reason.strip())[:MAX_STATEMENT_CHARS]
        return self.word(fact_id, Use.REASON, text, self.actor.person_id)
