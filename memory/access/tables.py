from sqlalchemy import Column, Table, Text, UniqueConstraint

from memory.db.columns import Instant, choice, flag, metadata, primary_id, reference
from memory.diary.events import Platform, Visibility

workspaces = Table(
    "workspaces",
    metadata,
    primary_id(),
    choice("platform", Platform),
    Column("external_id", Text, nullable=False),
    Column("name", Text, nullable=False),
    UniqueConstraint("platform", "external_id"),
)

people = Table(
    "people",
    metadata,
    primary_id(),
    reference("workspace_id", "workspaces"),
    Column("external_id", Text, nullable=False),
    Column("handle", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("timezone", Text),
    flag("is_bot"),
    flag("is_guest"),
    flag("is_admin"),
    flag("is_active"),
    flag("is_live"),  # described by the platform itself, which no export overrides
    Column("forgotten_at", Instant),  # nothing that they said until then may be stored
    UniqueConstraint("workspace_id", "external_id"),
)

channels = Table(
    "channels",
    metadata,
    primary_id(),
    reference("workspace_id", "workspaces"),
    Column("external_id", Text, nullable=False),
    Column("name", Text, nullable=False),
    choice("visibility", Visibility),
    reference("audience_id", "channels", nullable=True),
    Column("access_expires_at", Instant),  # set once membership is live; past it, nobody reads
    Column("purged_at", Instant),  # nothing said here until then may be stored
    flag("is_shared"),
    flag("is_paused"),
    flag("is_local_only"),
    flag("is_hidden"),  # the bot was removed
    UniqueConstraint("workspace_id", "external_id"),
)

memberships = Table(
    "memberships",
    metadata,
    reference("channel_id", "channels", primary_key=True),
    reference("person_id", "people", primary_key=True, index=True),
)

channel_managers = Table(
    "channel_managers",
    metadata,
    reference("channel_id", "channels", primary_key=True),
    reference("person_id", "people", primary_key=True, index=True),
)
