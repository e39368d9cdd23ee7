"""Completes a command's argument from what the caller can read."""

from dataclasses import dataclass

from sqlalchemy import Text, cast, select

from bot.commands.caller import Caller
from memory.diary.masking import storable
from memory.entities.reads import Entities
from memory.facts.reads import list_facts
from memory.facts.tables import facts, wordings
from memory.facts.vocabulary import Status

MAX_SUGGESTIONS = 25


@dataclass(frozen=True, slots=True)
class Suggestion:
    shown: str
    value: str


def has_suggestions(parameter: str) -> bool:
    return parameter in ("id", "entity")


def suggest(caller: Caller, parameter: str, typed: str) -> list[Suggestion]:
    typed = storable(typed).strip()[:100]
    with caller.memory.store.read() as connection:
        if parameter == "entity":
            entities = Entities(connection, caller.viewer, caller.memory.settings.entities)
            return [Suggestion(one.name, one.name) for one in entities.search(typed, "", MAX_SUGGESTIONS)]
        number = typed.upper().removeprefix("F")
        if number.isdecimal():
            matches = cast(facts.c.id, Text).startswith(number)
        else:
            worded = select(wordings.c.id).where(wordings.c.text.icontains(typed, autoescape=True))
            matches = facts.c.statement_id.in_(worded)
        found = list_facts(
            connection, caller.viewer, matches & (facts.c.status != Status.WITHDRAWN), MAX_SUGGESTIONS
        )
    return [Suggestion(f"{fact.label} {fact.statement}", fact.label) for fact in reversed(found)]
