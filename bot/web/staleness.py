"""A form carries the state that its person saw, so that nobody rules on something that has since changed."""

from memory.entities.reads import Entity
from memory.errors import StaleChangeError
from memory.facts.reads import Fact


def state_of(shown: Fact | Entity) -> str:
    """A link from another fact changes a fact's standing and not its version, so both count."""
    if isinstance(shown, Entity):
        in_force = [edit.id for edit in shown.edits if not edit.undone_at]
        return f"{len(shown.edits)}.{len(in_force)}.{max(in_force, default=0)}"
    standing = shown.standing
    return ".".join(map(str, [shown.version, standing.status, standing.replaced_by, *standing.disputes]))


def require_unchanged(current: Fact | Entity, seen: str) -> None:
    if state_of(current) != seen:
        name = current.name if isinstance(current, Entity) else current.label
        raise StaleChangeError(
            f"{name} changed after you saw it, so nothing was saved. This is its newer state."
        )
