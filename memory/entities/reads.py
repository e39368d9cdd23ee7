"""Reads entities as one viewer may know them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

from rapidfuzz import fuzz, process
from sqlalchemy import ColumnElement, Connection, Integer, Text, cast, false, func, select, true

from config.entities import OPEN_THREAD, OTHER, EntitiesSettings
from memory.access.tables import people
from memory.access.viewer import Viewer
from memory.db.columns import AnyRow
from memory.entities.names import name_key
from memory.entities.tables import EditKind, entity_edits, mentions
from memory.errors import NotFoundError

NEAR_NAME_RATIO = 86
NAMES_COMPARED = 1000


@dataclass(frozen=True, slots=True)
class Edit:
    id: int
    channel_id: int
    key: str
    kind: EditKind
    field: str | None
    value: str
    person: str | None
    at: datetime
    undone_at: datetime | None


@dataclass(frozen=True, slots=True)
class Entity:
    name: str
    kind: str
    aliases: tuple[str, ...]
    keys: tuple[str, ...]  # its name's first
    fields: dict[str, str]  # every field of its kind, empty or not
    fact_count: int
    channel_id: int  # a readable channel that mentions it
    edits: tuple[Edit, ...]  # oldest first, undone ones too

    @property
    def key(self) -> str:
        return self.keys[0]


class Entities:
    """The entities that a viewer can know of. Merges count only if they can read them."""

    def __init__(self, connection: Connection, viewer: Viewer, settings: EntitiesSettings) -> None:
        self._connection = connection
        self._viewer = viewer
        self._settings = settings
        rows = connection.execute(
            select(entity_edits, people.c.name.label("person"))
            .outerjoin(people)
            .where(viewer.reads(entity_edits.c.channel_id))
            .order_by(entity_edits.c.id)
        )
        edits = [Edit(**{name: getattr(row, name) for name in Edit.__slots__}) for row in rows]
        # An edit names its entity, which the viewer must know from elsewhere.
        edited = mentions.c.key.in_({edit.key for edit in edits})
        known = set(connection.scalars(select(mentions.c.key).where(edited, self._readable()).distinct()))
        self.edits = [edit for edit in edits if edit.key in known]
        self._groups: dict[str, list[str]] = {}
        for edit in self._in_force(EditKind.MERGE):
            merged = list(dict.fromkeys([*self._group(edit.key), *self._group(name_key(edit.value))]))
            self._groups |= dict.fromkeys(merged, merged)

    def all(self, limit: int | None = None) -> list[Entity]:
        """The most mentioned first."""
        return self._load(true(), limit)

    def search(self, words: str, kind: str, limit: int) -> list[Entity]:
        """By any part of a name or alias, and by kind. Either may be empty."""
        which: ColumnElement[bool] = true()
        if part := name_key(words):
            aliased = {key for alias, group in self._groups.items() if part in alias for key in group}
            which = mentions.c.key.contains(part) | mentions.c.key.in_(aliased)
        if kind and kind != OTHER:
            edited = {edit.key for edit in self._in_force(EditKind.SET_KIND) if edit.value == kind}
            is_person = mentions.c.is_person if kind == self._settings.person_kind else false()
            which &= is_person | (mentions.c.kind == kind) | mentions.c.key.in_(edited)
        found = self._load(which, limit)
        # A condition may have met only some of an entity's mentions.
        whole = self.named(entity.key for entity in found) if part or kind else found
        return [entity for entity in whole if kind in ("", entity.kind)]

    def named(self, names: Iterable[str]) -> list[Entity]:
        keys = {key for name in names for key in self._group(name_key(name))}
        return self._load(mentions.c.key.in_(keys))

    def get(self, name: str) -> Entity:
        if found := self.named([name]):
            return found[0]
        raise NotFoundError(f"Nothing is known about {name!r}.")

    def open_threads(self) -> list[Entity]:
        filled = self.named(edit.key for edit in self.edits if edit.field == OPEN_THREAD)
        return [entity for entity in filled if entity.fields.get(OPEN_THREAD)]

    def of_facts(self, fact_ids: ColumnElement[bool]) -> list[Entity]:
        """`fact_ids` is a condition on `mentions.c.fact_id`."""
        return self.named(self._connection.scalars(select(mentions.c.key).where(fact_ids, self._readable())))

    def mentioning(self, entity: Entity, fact_id: ColumnElement[int]) -> ColumnElement[bool]:
        """A condition on a column of fact ids."""
        return fact_id.in_(
            select(mentions.c.fact_id).where(mentions.c.key.in_(entity.keys), self._readable())
        )

    def neighbours(self, entity: Entity, limit: int) -> list[Entity]:
        """Those named in the same facts, the most often first."""
        shared = select(mentions.c.key).where(self.mentioning(entity, mentions.c.fact_id))
        keys = self._connection.scalars(
            shared.where(mentions.c.key.not_in(entity.keys))
            .group_by(mentions.c.key)
            .order_by(func.count().desc(), mentions.c.key)
            .limit(limit)
        ).all()
        return sorted(self.named(keys), key=lambda other: min(keys.index(k) for k in other.keys if k in keys))

    def relations(self, entities: Sequence[Entity]) -> Counter[tuple[str, str]]:
        """For each pair of these entities' keys, how many facts name both."""
        own_key = {key: entity.key for entity in entities for key in entity.keys}
        naming: dict[str, set[str]] = defaultdict(set)
        # One row for each name: a row for each mention costs more to fetch than to find.
        rows = select(mentions.c.key, func.aggregate_strings(cast(mentions.c.fact_id, Text), " "))
        rows = rows.where(mentions.c.key.in_(own_key), self._readable()).group_by(mentions.c.key)
        for key, fact_ids in self._connection.execute(rows):
            naming[own_key[key]].update(fact_ids.split())
        pairs = combinations(sorted(naming), 2)
        return +Counter({(one, other): len(naming[one] & naming[other]) for one, other in pairs})

    def merge_suggestions(self) -> list[tuple[Entity, Entity]]:
        """Near names, the better known first. Only an admin merges them."""
        entities = self.all(NAMES_COMPARED)
        keys = [entity.key for entity in entities]
        apart = {frozenset([edit.key, name_key(edit.value)]) for edit in self._in_force(EditKind.KEEP_APART)}
        near = process.cdist(keys, keys, scorer=fuzz.ratio, score_cutoff=NEAR_NAME_RATIO).nonzero()
        return [
            (entities[one], entities[other])
            for one, other in zip(*near, strict=True)
            if one < other
            and frozenset([keys[one], keys[other]]) not in apart
            and list(filter(str.isdigit, keys[one])) == list(filter(str.isdigit, keys[other]))
        ]

    def _readable(self) -> ColumnElement[bool]:
        # "+ 0": one look for each name, rather than one for each name in each channel.
        return self._viewer.reads(mentions.c.channel_id + 0)

    def _group(self, key: str) -> list[str]:
        return self._groups.get(key, [key])

    def _in_force(self, kind: EditKind) -> list[Edit]:
        return [edit for edit in self.edits if edit.kind is kind and not edit.undone_at]

    def _load(self, which: ColumnElement[bool], limit: int | None = None) -> list[Entity]:
        rows = self._connection.execute(
            select(
                mentions.c.key,
                func.min(mentions.c.name).label("name"),
                func.max(mentions.c.kind).label("kind"),
                func.max(cast(mentions.c.is_person, Integer)).label("is_person"),
                func.min(mentions.c.channel_id).label("channel_id"),
                func.count().label("facts"),
            )
            .where(which, self._readable())
            .group_by(mentions.c.key)
            .order_by(func.count().desc(), mentions.c.key)
            .limit(limit)
        )
        by_key = {row.key: row for row in rows}
        entities = []
        for group in dict.fromkeys(tuple(self._group(key)) for key in by_key):
            mentioned = [by_key[key] for key in group if key in by_key]
            edits = tuple(edit for edit in self.edits if edit.key in group)
            entities.append(self._entity(mentioned, group, edits))
        return sorted(entities, key=lambda entity: -entity.fact_count)

    def _entity(self, mentioned: Sequence[AnyRow], group: Sequence[str], edits: tuple[Edit, ...]) -> Entity:
        first = mentioned[0]
        in_force = [edit for edit in edits if not edit.undone_at]
        kinds = [self._settings.person_kind if first.is_person else first.kind]
        kinds += [edit.value for edit in in_force if edit.kind is EditKind.SET_KIND]
        kind = kinds[-1] if kinds[-1] in self._settings.card_fields else OTHER
        values = {edit.field: edit.value for edit in in_force if edit.kind is EditKind.SET_FIELD}
        names = {name_key(edit.value): edit.value for edit in in_force if edit.kind is EditKind.MERGE}
        names |= {row.key: row.name for row in mentioned}
        return Entity(
            name=first.name,
            kind=kind,
            aliases=tuple(name for key, name in names.items() if key != first.key),
            keys=tuple(dict.fromkeys([first.key, *group])),
            fields={name: values.get(name, "") for name in self._settings.card_fields[kind]},
            fact_count=sum(row.facts for row in mentioned),
            channel_id=first.channel_id,
            edits=edits,
        )
