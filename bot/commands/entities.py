"""An entity's card, and merging."""

from collections.abc import Callable

from bot.commands.as_json import fact_json
from bot.commands.caller import Caller
from bot.commands.meetings import meeting_card
from bot.commands.reply import Block, Button, Reply, Shape, block, quiet, strong
from bot.commands.wording import counted, fact_item
from memory.briefs.meetings import list_meetings, meetings_called
from memory.entities.about import facts_about
from memory.entities.edits import EntityEditor
from memory.entities.reads import Entities, Entity
from memory.entities.tables import EditKind
from memory.errors import BadInputError, NotFoundError
from memory.facts.vocabulary import Status

SHOWN_FACTS = 12
SHOWN_NEIGHBOURS = 8


def about(caller: Caller, name: str) -> Reply:
    """Works for any subject that facts speak of, whether or not it has a card yet."""
    memory, viewer = caller.memory, caller.viewer
    with memory.store.read() as connection:
        entities = Entities(connection, viewer, memory.settings.entities)
        entity = next(iter(entities.named([name])), None)
        facts = facts_about(connection, memory.fact_index, viewer, entities, name)
        neighbours = entities.neighbours(entity, SHOWN_NEIGHBOURS) if entity else []
        held = meetings_called(name, list_meetings(connection, viewer), in_part=not (facts or entity))
    if held and not entity:
        return meeting_card(caller, held[0])
    if not (facts or entity):
        raise NotFoundError(f"Nothing is known about {name!r}.")
    active = [fact for fact in reversed(facts) if fact.status is Status.ACTIVE]
    blocks = _card(entity, neighbours) if entity else [block(Shape.TEXT, strong(name))]
    blocks += [block(Shape.HEADING, "What holds now")] if active else []
    blocks += [line for fact in active[:SHOWN_FACTS] for line in fact_item(fact, viewer)]
    if left_out := len(facts) - len(active[:SHOWN_FACTS]):
        blocks.append(block(Shape.TEXT, quiet(f"Not shown: {counted(left_out, 'older or outdated fact')}.")))
    data = {
        "name": entity.name if entity else name,
        "kind": entity.kind if entity else None,
        "aliases": entity.aliases if entity else (),
        "fields": entity.fields if entity else {},
        "related": [neighbour.name for neighbour in neighbours],
        "facts": [fact_json(fact) for fact in active],
    }
    return Reply(blocks, data)


def merge(caller: Caller, name: str, other: str) -> Reply:
    return _edit(caller, name, lambda editor: editor.merge(name, other))


def keep_apart(caller: Caller, name: str, other: str) -> Reply:
    return _edit(caller, name, lambda editor: editor.keep_apart(name, other))


def unmerge(caller: Caller, name: str) -> Reply:
    """Undoes the entity's latest merge."""

    def undo(editor: EntityEditor) -> None:
        edits = Entities(editor.connection, editor.viewer, editor.settings).get(name).edits
        merges = [edit for edit in edits if edit.kind is EditKind.MERGE and not edit.undone_at]
        if not merges:
            raise BadInputError(f"Nothing was merged into {name!r}.")
        editor.undo(merges[-1].id)

    return _edit(caller, name, undo)


def _edit(caller: Caller, name: str, change: Callable[[EntityEditor], None]) -> Reply:
    with caller.memory.store.write() as connection:
        change(EntityEditor(connection, caller.viewer, caller.memory.settings.entities))
    return about(caller, name)


def _card(entity: Entity, neighbours: list[Entity]) -> list[Block]:
    blocks = [block(Shape.TEXT, strong(entity.name), quiet(f" · {entity.kind}"))]
    if entity.aliases:
        undo = (Button("Undo the last merge", "unmerge", entity.key),)
        blocks.append(block(Shape.NOTE, f"Also called {', '.join(entity.aliases)}", buttons=undo))
    blocks += [
        block(Shape.NOTE, f"{field.capitalize()}: {value}") for field, value in entity.fields.items() if value
    ]
    if neighbours:
        blocks.append(
            block(Shape.NOTE, f"Named with {', '.join(neighbour.name for neighbour in neighbours)}")
        )
    return blocks
