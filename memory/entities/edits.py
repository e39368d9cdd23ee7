"""An admin's changes to an entity. Each is logged, belongs to a channel, and can be undone."""

from dataclasses import dataclass

from sqlalchemy import Connection, insert, update

from config.entities import EntitiesSettings
from memory.access.viewer import Viewer
from memory.db.columns import now
from memory.diary.masking import mask_secrets
from memory.entities.names import MAX_NAME_CHARS, name_key
from memory.entities.reads import Entities, Entity
from memory.entities.tables import EditKind, entity_edits
from memory.errors import BadInputError, NotAllowedError, NotFoundError
from memory.facts.vocabulary import MAX_STATEMENT_CHARS


@dataclass(frozen=True, slots=True)
class EntityEditor:
    """Within a write transaction."""

    connection: Connection
    viewer: Viewer
    settings: EntitiesSettings

    def merge(self, name: str, other: str) -> None:
        """`other` is another entity, or a new alias."""
        self._pair(EditKind.MERGE, name, other)

    def keep_apart(self, name: str, other: str) -> None:
        self._pair(EditKind.KEEP_APART, name, other)

    def set_kind(self, name: str, kind: str) -> None:
        if kind not in self.settings.card_fields:
            raise BadInputError(f"The kinds are {', '.join(self.settings.card_fields)}.")
        entity = self._entities().get(name)
        self._log(entity, entity.channel_id, EditKind.SET_KIND, kind)

    def set_field(self, name: str, field: str, value: str) -> None:
        """Seen by the readers of the entity's `channel_id`."""
        entity = self._entities().get(name)
        if field not in entity.fields:
            raise BadInputError(f"A {entity.kind}'s fields are {', '.join(entity.fields)}.")
        if len(value) > MAX_STATEMENT_CHARS:
            raise BadInputError(f"A field has at most {MAX_STATEMENT_CHARS:,} characters.")
        self._log(entity, entity.channel_id, EditKind.SET_FIELD, value, field)

    def undo(self, edit_id: int) -> None:
        edit = next(
            (edit for edit in self._entities().edits if edit.id == edit_id and not edit.undone_at), None
        )
        if edit is None:
            raise NotFoundError(f"There is no edit {edit_id} to undo.")
        self._require_admin(edit.channel_id)
        self.connection.execute(update(entity_edits).filter_by(id=edit_id).values(undone_at=now()))

    def _pair(self, kind: EditKind, name: str, other: str) -> None:
        entities = self._entities()
        entity = entities.get(name)
        if not name_key(other) or len(other) > MAX_NAME_CHARS:
            raise BadInputError(f"A name has letters or digits, and at most {MAX_NAME_CHARS} characters.")
        if name_key(other) in entity.keys:
            raise BadInputError(f"{other!r} already names {entity.name}.")
        # The edit spells out the other name, so it goes where that name is known already.
        known = entities.named([other])
        self._log(entity, (known[0] if known else entity).channel_id, kind, known[0].name if known else other)

    def _log(
        self, entity: Entity, channel_id: int, kind: EditKind, value: str, field: str | None = None
    ) -> None:
        self._require_admin(channel_id)
        edit = {"key": entity.key, "kind": kind, "field": field, "value": mask_secrets(value).strip()}
        where = {"channel_id": channel_id, "person_id": self.viewer.person_id, "at": now()}
        self.connection.execute(insert(entity_edits), edit | where)

    def _entities(self) -> Entities:
        return Entities(self.connection, self.viewer, self.settings)

    def _require_admin(self, channel_id: int) -> None:
        if channel_id not in self.viewer.managed_ids:
            raise NotAllowedError("Only an admin can edit an entity.")
