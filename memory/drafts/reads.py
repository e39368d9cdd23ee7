"""Reads drafts. Each is its author's alone, and only while they can read its audience's channel."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, false, select

from config.settings import Settings
from memory.access.tables import channels
from memory.access.viewer import Viewer, channel_viewer
from memory.drafts.tables import draft_citations, draft_sections, drafts
from memory.errors import NotFoundError


@dataclass(frozen=True, slots=True)
class Draft:
    id: int
    author_id: int | None
    channel_id: int | None
    title: str
    updated_at: datetime
    channel: str | None
    is_local_only: bool | None


@dataclass(frozen=True, slots=True)
class Section:
    id: int
    draft_id: int
    position: int
    heading: str
    text: str
    version: int
    accepted_version: int | None
    accepted_into: int | None
    thread: str


@dataclass(frozen=True, slots=True)
class Desk:
    """A draft, open at one of its sections."""

    draft: Draft
    sections: list[Section]
    section: Section
    audience: Viewer  # reads what both the author and everyone whom it is for may read


@dataclass(frozen=True, slots=True)
class Use:
    draft_id: int
    title: str
    section_id: int
    heading: str
    fact_id: int


def list_drafts(connection: Connection, viewer: Viewer, only: int | None = None) -> list[Draft]:
    """The latest changed first."""
    query = select(drafts, channels.c.name, channels.c.is_local_only).outerjoin(channels)
    if only is not None:
        query = query.where(drafts.c.id == only)
    rows = connection.execute(query.where(_belongs_to(viewer)).order_by(drafts.c.updated_at.desc()))
    return [Draft(*row) for row in rows]


def open_desk(
    connection: Connection, settings: Settings, viewer: Viewer, draft_id: int, section_id: int | None = None
) -> Desk:
    draft = next(iter(list_drafts(connection, viewer, draft_id)), None)
    if draft is None:
        raise NotFoundError("There is no such draft.")
    in_order = select(draft_sections).filter_by(draft_id=draft_id).order_by(draft_sections.c.position)
    sections = [Section(*row) for row in connection.execute(in_order)]
    section = next((one for one in sections if section_id in (None, one.id)), None)
    if section is None:
        raise NotFoundError("There is no such section.")
    if draft.channel_id:
        viewer = viewer.within(channel_viewer(connection, settings, draft.channel_id).channel_ids)
    return Desk(draft, sections, section, viewer)


def list_uses(connection: Connection, viewer: Viewer, which: ColumnElement[bool]) -> list[Use]:
    """The sections that cite a fact."""
    section = draft_sections.c
    rows = connection.execute(
        select(drafts.c.id, drafts.c.title, section.id, section.heading, draft_citations.c.fact_id)
        .select_from(draft_citations.join(draft_sections).join(drafts))
        .where(which, _belongs_to(viewer))
        .order_by(drafts.c.id, section.position)
    )
    return [Use(*row) for row in rows]


def _belongs_to(viewer: Viewer) -> ColumnElement[bool]:
    if viewer.person_id is None and not viewer.is_operator:
        return false()
    is_readable = drafts.c.channel_id.is_(None) | viewer.reads(drafts.c.channel_id)
    return (drafts.c.author_id == viewer.person_id) & is_readable
