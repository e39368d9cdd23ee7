"""Entity cards, and an admin's edits to them."""

from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection

from bot.web.pages.choices import channel_names
from bot.web.staleness import require_unchanged
from bot.web.visit import Done, RowId, View, Visit
from memory.entities.about import facts_about
from memory.entities.edits import EntityEditor
from memory.entities.reads import Entity
from memory.facts.vocabulary import Status

SHOWN_CARDS = 120
SHOWN_FACTS = 40
SHOWN_NEIGHBOURS = 12
FIELD_PREFIX = "field:"


class Seen(BaseModel):
    name: str
    seen: str


class CardEdit(Seen):
    kind: str


class Undoing(Seen):
    edit: RowId


class Pairing(Seen):
    ruling: Literal["merge", "keep-apart"]
    other: str
    other_seen: str | None = None  # a new alias has no state


def page(visit: Visit) -> View:
    words, kind = visit.given.get("words", "").strip(), visit.given.get("kind", "")
    with visit.memory.store.read() as connection:
        entities = visit.entities(connection)
        found = entities.search(words, kind, SHOWN_CARDS)
    kinds = visit.memory.settings.entities.card_fields
    return View("entities", "Entities", found=found, words=words, kind=kind, kinds=kinds, limit=SHOWN_CARDS)


def card(visit: Visit) -> View:
    viewer = visit.viewer
    with visit.memory.store.read() as connection:
        entities = visit.entities(connection)
        entity = entities.get(visit.given.get("name", ""))
        known = facts_about(connection, visit.memory.fact_index, viewer, entities, entity.name)[::-1]
        return View(
            "entity",
            entity.name,
            entity=entity,
            current=[fact for fact in known if fact.status is Status.ACTIVE][:SHOWN_FACTS],
            outdated=[fact for fact in known if fact.status is not Status.ACTIVE][:SHOWN_FACTS],
            neighbours=entities.neighbours(entity, SHOWN_NEIGHBOURS),
            kinds=visit.memory.settings.entities.card_fields,
            readers=channel_names(connection, viewer)[entity.channel_id],
            field_prefix=FIELD_PREFIX,
        )


def edit(visit: Visit) -> Done:
    form = visit.parse(CardEdit)
    with visit.memory.store.write() as connection:
        editor, entity = _editing(visit, connection, form)
        for field, value in entity.fields.items():
            if (typed := visit.given.get(FIELD_PREFIX + field, value).strip()) != value:
                editor.set_field(entity.key, field, typed)
        if form.kind != entity.kind:
            editor.set_kind(entity.key, form.kind)
    return Done("Saved.")


def undo(visit: Visit) -> Done:
    form = visit.parse(Undoing)
    with visit.memory.store.write() as connection:
        _editing(visit, connection, form)[0].undo(form.edit)
    return Done("Undone.")


def pair(visit: Visit) -> Done:
    form = visit.parse(Pairing)
    with visit.memory.store.write() as connection:
        editor, entity = _editing(visit, connection, form)
        if form.other_seen:
            require_unchanged(visit.entities(connection).get(form.other), form.other_seen)
        if form.ruling == "merge":
            editor.merge(entity.key, form.other)
            return Done(f"{entity.name} is also called {form.other}.")
        editor.keep_apart(entity.key, form.other)
    return Done("Kept apart.")


def _editing(visit: Visit, connection: Connection, form: Seen) -> tuple[EntityEditor, Entity]:
    entity = visit.entities(connection).get(form.name)
    require_unchanged(entity, form.seen)
    return EntityEditor(connection, visit.viewer, visit.memory.settings.entities), entity
