"""The instructions in force: those that ship, or the latest that `teamlore tune` adopted."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import Connection, func, insert, select, update

from memory.consolidation.llm import consolidate_prompt, extract_prompt
from memory.db.columns import now
from memory.errors import NotFoundError
from memory.llm.tables import tuned_prompts


@dataclass(frozen=True, slots=True)
class Instructions:
    extract: str = extract_prompt.INSTRUCTIONS
    consolidate: str = consolidate_prompt.INSTRUCTIONS

    @property
    def version(self) -> str:
        return hashlib.sha256(f"{self.extract}\0{self.consolidate}".encode()).hexdigest()[:8]


def current_instructions(connection: Connection) -> Instructions:
    standing = select(tuned_prompts).where(~tuned_prompts.c.is_rolled_back)
    row = connection.execute(standing.order_by(tuned_prompts.c.id.desc()).limit(1)).first()
    return Instructions(row.extract, row.consolidate) if row else Instructions()


def adopt(connection: Connection, instructions: Instructions) -> None:
    row = {"extract": instructions.extract, "consolidate": instructions.consolidate, "adopted_at": now()}
    connection.execute(insert(tuned_prompts), row)


def roll_back(connection: Connection) -> Instructions:
    """Returns the instructions that are in force again."""
    latest = connection.scalar(select(func.max(tuned_prompts.c.id)).where(~tuned_prompts.c.is_rolled_back))
    if latest is None:
        raise NotFoundError("There is no tuned prompt to roll back: the built-in ones are in force.")
    connection.execute(update(tuned_prompts).filter_by(id=latest).values(is_rolled_back=True))
    return current_instructions(connection)
