"""The list of drafts, and what the desk's buttons do."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bot.exporters.draft import draft_markdown
from bot.web.pages.choices import channel_names
from bot.web.visit import Done, Download, Piece, RowId, View, Visit
from memory.diary.masking import mask_secrets
from memory.drafts import edits, writing
from memory.drafts.accepting import accept_section, wait_until_read
from memory.drafts.reads import Desk, list_drafts, open_desk


class Place(BaseModel):
    draft: RowId
    section: RowId | None = None


class Titled(BaseModel):
    title: str = ""
    channel: RowId | None = None


class Saving(BaseModel):
    version: RowId
    heading: str = ""
    text: str = ""


class Arranging(BaseModel):
    change: Literal["add", "up", "down", "remove"]


class Wish(BaseModel):
    task: writing.Task
    instruction: str = Field(default="", max_length=1000)


def desk_of(visit: Visit, connection: Connection) -> Desk:
    place = visit.parse(Place)
    return open_desk(connection, visit.memory.settings, visit.viewer, place.draft, place.section)


def page(visit: Visit) -> View:
    with visit.memory.store.read() as connection:
        drafts, channels = list_drafts(connection, visit.viewer), channel_names(connection, visit.viewer)
    return View("drafts", "Drafts", drafts=drafts, channels=channels)


def export(visit: Visit) -> Download:
    with visit.memory.store.read() as connection:
        desk = desk_of(visit, connection)
        return Download(f"{desk.draft.title}.md", draft_markdown(connection, desk))


def create(visit: Visit) -> Done:
    form = visit.parse(Titled)
    with visit.memory.store.write() as connection:
        return Done(go=f"/drafts/{edits.create_draft(connection, visit.viewer, form.title, form.channel)}")


def rename(visit: Visit) -> Done:
    with visit.memory.store.write() as connection:
        edits.rename_draft(connection, desk_of(visit, connection), visit.parse(Titled).title)
    return Done("Renamed.")


def delete(visit: Visit) -> Done:
    with visit.memory.store.write() as connection:
        edits.delete_draft(connection, desk_of(visit, connection))
    return Done("Deleted.", "/drafts")


def arrange(visit: Visit) -> Done:
    change = visit.parse(Arranging).change
    with visit.memory.store.write() as connection:
        desk = desk_of(visit, connection)
        if change == "add":
            return Done(go=f"/drafts/{desk.draft.id}?section={edits.add_section(connection, desk)}")
        if change == "remove":
            edits.delete_section(connection, desk)
            return Done("Removed.", f"/drafts/{desk.draft.id}")
        edits.move_section(connection, desk, is_up=change == "up")
    return Done(go=f"/drafts/{desk.draft.id}?section={desk.section.id}")


def save(visit: Visit) -> Done:
    form = visit.parse(Saving)
    with visit.memory.store.write() as connection:
        desk = desk_of(visit, connection)
        return Done(version=edits.save_section(connection, desk, form.heading, form.text, form.version))


def accept(visit: Visit) -> Done:
    with visit.memory.store.write() as connection:
        accept_section(connection, desk_of(visit, connection), visit.parse(Saving).version)
        sections = desk_of(visit, connection).sections
    wait_until_read(visit.memory, sections)
    return Done("Accepted.")


def write(visit: Visit) -> Iterator[Piece]:
    wish = visit.parse(Wish)
    with visit.memory.store.read() as connection:
        desk = desk_of(visit, connection)
    written = writing.write(visit.memory, visit.viewer, desk, wish.task, mask_secrets(wish.instruction))
    yield Piece(view=View("context", "Context", context=written.context))
    yield from map(Piece, written.pieces)
