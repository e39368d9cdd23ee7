"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
INSTANT = sa.DateTime(timezone=True)
CHOICE = sa.String(32)


def upgrade() -> None:
    op.create_table(
        "chroma_mirror",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("collection_id", sa.Text(), nullable=True),
        sa.Column("embedder", sa.Text(), nullable=False),
        sa.Column("last_entry", ID, server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_chroma_mirror")),
    )
    op.create_table(
        "index_claims",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("purpose", CHOICE, nullable=False),
        sa.Column("first_entry", ID, nullable=False),
        sa.Column("last_entry", ID, nullable=False),
        sa.Column("until", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("token", name=op.f("pk_index_claims")),
    )
    op.create_table(
        "index_entries",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("author_id", ID, nullable=False),
        sa.Column("window_id", ID, nullable=False),
        sa.Column("said_at", sa.Double(), nullable=False),
        sa.Column("traits", ID, nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("embedder", sa.Text(), nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_index_entries")),
        sa.UniqueConstraint("key", name=op.f("uq_index_entries_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_index_entries_embedder"), "index_entries", ["embedder"], unique=False)
    op.create_table(
        "llm_usage",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.Column("unpriced_calls", sa.BigInteger(), nullable=False),
        sa.Column("prompt_chars", sa.BigInteger(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("dollars", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("day", "model", "purpose", name=op.f("pk_llm_usage")),
    )
    op.create_table(
        "restores",
        sa.Column("id", ID, nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_restores")),
    )
    op.create_table(
        "tuned_prompts",
        sa.Column("id", ID, nullable=False),
        sa.Column("extract", sa.Text(), nullable=False),
        sa.Column("consolidate", sa.Text(), nullable=False),
        sa.Column("adopted_at", INSTANT, nullable=False),
        sa.Column("is_rolled_back", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tuned_prompts")),
    )
    op.create_table(
        "workspaces",
        sa.Column("id", ID, nullable=False),
        sa.Column("platform", CHOICE, nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workspaces")),
        sa.UniqueConstraint("platform", "external_id", name=op.f("uq_workspaces_platform_external_id")),
    )
    op.create_table(
        "channels",
        sa.Column("id", ID, nullable=False),
        sa.Column("workspace_id", ID, nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("visibility", CHOICE, nullable=False),
        sa.Column("audience_id", ID, nullable=True),
        sa.Column("access_expires_at", INSTANT, nullable=True),
        sa.Column("purged_at", INSTANT, nullable=True),
        sa.Column("is_shared", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_paused", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_local_only", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_hidden", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["audience_id"], ["channels.id"], name=op.f("fk_channels_audience_id")),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], name=op.f("fk_channels_workspace_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_channels")),
        sa.UniqueConstraint("workspace_id", "external_id", name=op.f("uq_channels_workspace_id_external_id")),
    )
    op.create_table(
        "people",
        sa.Column("id", ID, nullable=False),
        sa.Column("workspace_id", ID, nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("handle", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("is_bot", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_guest", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_admin", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_active", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_live", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("forgotten_at", INSTANT, nullable=True),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], name=op.f("fk_people_workspace_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_people")),
        sa.UniqueConstraint("workspace_id", "external_id", name=op.f("uq_people_workspace_id_external_id")),
    )
    op.create_table(
        "channel_managers",
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("person_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_channel_managers_channel_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_channel_managers_person_id")),
        sa.PrimaryKeyConstraint("channel_id", "person_id", name=op.f("pk_channel_managers")),
    )
    op.create_index(op.f("ix_channel_managers_person_id"), "channel_managers", ["person_id"], unique=False)
    op.create_table(
        "coverage",
        sa.Column("channel_id", ID, autoincrement=False, nullable=False),
        sa.Column("planned_at", INSTANT, nullable=False),
        sa.Column("fully_planned_at", INSTANT, nullable=False),
        sa.Column("has_unreadable", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_coverage_channel_id")),
        sa.PrimaryKeyConstraint("channel_id", name=op.f("pk_coverage")),
    )
    op.create_table(
        "diary_events",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("person_id", ID, nullable=True),
        sa.Column("at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_diary_events_channel_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_diary_events_person_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_diary_events")),
    )
    op.create_table(
        "drafts",
        sa.Column("id", ID, nullable=False),
        sa.Column("author_id", ID, nullable=True),
        sa.Column("channel_id", ID, nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("updated_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["author_id"], ["people.id"], name=op.f("fk_drafts_author_id")),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_drafts_channel_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_drafts")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_drafts_author_id"), "drafts", ["author_id"], unique=False)
    op.create_table(
        "entity_edits",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("field", sa.Text(), nullable=True),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("person_id", ID, nullable=True),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("undone_at", INSTANT, nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_entity_edits_channel_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_entity_edits_person_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entity_edits")),
    )
    op.create_index(op.f("ix_entity_edits_key"), "entity_edits", ["key"], unique=False)
    op.create_table(
        "facts",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("status", CHOICE, nullable=False),
        sa.Column("verdict", CHOICE, nullable=True),
        sa.Column("statement_id", ID, nullable=True),
        sa.Column("strength", sa.Float(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("said_at", INSTANT, nullable=False),
        sa.Column("author_id", ID, nullable=False),
        sa.Column("owner_id", ID, nullable=True),
        sa.Column("due", sa.Date(), nullable=True),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("is_misread", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_doubted", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["author_id"], ["people.id"], name=op.f("fk_facts_author_id")),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_facts_channel_id")),
        sa.ForeignKeyConstraint(["owner_id"], ["people.id"], name=op.f("fk_facts_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_facts")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_facts_channel_id_said_at"), "facts", ["channel_id", "said_at"], unique=False)
    op.create_index(op.f("ix_facts_owner_id"), "facts", ["owner_id"], unique=False)
    op.create_index(op.f("ix_facts_said_at"), "facts", ["said_at"], unique=False)
    op.create_table(
        "follows",
        sa.Column("id", ID, nullable=False),
        sa.Column("person_id", ID, nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_follows_person_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_follows")),
    )
    op.create_index(op.f("ix_follows_person_id"), "follows", ["person_id"], unique=False)
    op.create_table(
        "meetings",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("held_from", INSTANT, nullable=True),
        sa.Column("held_until", INSTANT, nullable=True),
        sa.Column("named_by", ID, nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_meetings_channel_id")),
        sa.ForeignKeyConstraint(["named_by"], ["people.id"], name=op.f("fk_meetings_named_by")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_meetings")),
        sa.UniqueConstraint("channel_id", "title", name=op.f("uq_meetings_channel_id_title")),
    )
    op.create_table(
        "memberships",
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("person_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_memberships_channel_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_memberships_person_id")),
        sa.PrimaryKeyConstraint("channel_id", "person_id", name=op.f("pk_memberships")),
    )
    op.create_index(op.f("ix_memberships_person_id"), "memberships", ["person_id"], unique=False)
    op.create_table(
        "outbox",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("command", sa.Text(), nullable=False),
        sa.Column("argument", sa.Text(), nullable=False),
        sa.Column("person_id", ID, nullable=True),
        sa.Column("channel_id", ID, nullable=True),
        sa.Column("thread", sa.Text(), nullable=True),
        sa.Column("queued_at", INSTANT, nullable=False),
        sa.Column("taken_at", INSTANT, nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_outbox_channel_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_outbox_person_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
        sa.UniqueConstraint("key", name=op.f("uq_outbox_key")),
    )
    op.create_index(op.f("ix_outbox_taken_at"), "outbox", ["taken_at"], unique=False)
    op.create_table(
        "passes",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("is_session", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("person_id", ID, nullable=True),
        sa.Column("expires_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_passes_person_id")),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_passes")),
    )
    op.create_table(
        "pauses",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("began_at", INSTANT, nullable=False),
        sa.Column("ended_at", INSTANT, nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_pauses_channel_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pauses")),
    )
    op.create_index(op.f("ix_pauses_channel_id"), "pauses", ["channel_id"], unique=False)
    op.create_table(
        "reactions",
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("person_id", ID, nullable=False),
        sa.Column("emoji", sa.Text(), nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("is_present", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_reactions_channel_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_reactions_person_id")),
        sa.PrimaryKeyConstraint("channel_id", "source_id", "person_id", "emoji", name=op.f("pk_reactions")),
    )
    op.create_table(
        "recaps_taken",
        sa.Column("person_id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_recaps_taken_channel_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_recaps_taken_person_id")),
        sa.PrimaryKeyConstraint("person_id", "channel_id", name=op.f("pk_recaps_taken")),
    )
    op.create_table(
        "scans",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("floor", INSTANT, nullable=True),
        sa.Column("cursor", sa.Text(), nullable=True),
        sa.Column("cursor_at", INSTANT, nullable=True),
        sa.Column("ready_at", INSTANT, nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_scans_channel_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_scans")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_scans_channel_id_thread"), "scans", ["channel_id", "thread"], unique=False)
    op.create_index(op.f("ix_scans_ready_at"), "scans", ["ready_at"], unique=False)
    op.create_table(
        "subscriptions",
        sa.Column("person_id", ID, autoincrement=False, nullable=False),
        sa.Column("cadence", CHOICE, nullable=True),
        sa.Column("wants_reminders", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("digested_until", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_subscriptions_person_id")),
        sa.PrimaryKeyConstraint("person_id", name=op.f("pk_subscriptions")),
    )
    op.create_table(
        "watches",
        sa.Column("channel_id", ID, autoincrement=False, nullable=False),
        sa.Column("last_message_id", ID, nullable=False),
        sa.Column("warned_at", INSTANT, nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_watches_channel_id")),
        sa.PrimaryKeyConstraint("channel_id", name=op.f("pk_watches")),
    )
    op.create_table(
        "windows",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("first_at", INSTANT, nullable=False),
        sa.Column("last_at", INSTANT, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("state", CHOICE, nullable=False),
        sa.Column("is_backlog", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("ready_at", INSTANT, nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("extractor", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_windows_channel_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_windows")),
    )
    op.create_index(
        op.f("ix_windows_channel_id_thread_last_at"),
        "windows",
        ["channel_id", "thread", "last_at"],
        unique=False,
    )
    op.create_index(
        op.f("ix_windows_state_is_backlog_first_at"),
        "windows",
        ["state", "is_backlog", "first_at"],
        unique=False,
    )
    op.create_table(
        "draft_sections",
        sa.Column("id", ID, nullable=False),
        sa.Column("draft_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("heading", sa.Text(), server_default="", nullable=False),
        sa.Column("text", sa.Text(), server_default="", nullable=False),
        sa.Column("version", sa.Integer(), server_default="1", nullable=False),
        sa.Column("accepted_version", sa.Integer(), nullable=True),
        sa.Column("accepted_into", ID, nullable=True),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["accepted_into"], ["channels.id"], name=op.f("fk_draft_sections_accepted_into")
        ),
        sa.ForeignKeyConstraint(
            ["draft_id"], ["drafts.id"], name=op.f("fk_draft_sections_draft_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_draft_sections")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_draft_sections_draft_id"), "draft_sections", ["draft_id"], unique=False)
    op.create_table(
        "fact_links",
        sa.Column("source_id", ID, nullable=False),
        sa.Column("target_id", ID, nullable=False),
        sa.Column("relation", CHOICE, nullable=False),
        sa.Column("is_severed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["facts.id"], name=op.f("fk_fact_links_source_id")),
        sa.ForeignKeyConstraint(["target_id"], ["facts.id"], name=op.f("fk_fact_links_target_id")),
        sa.PrimaryKeyConstraint("source_id", "target_id", name=op.f("pk_fact_links")),
    )
    op.create_index(op.f("ix_fact_links_target_id"), "fact_links", ["target_id"], unique=False)
    op.create_table(
        "mentions",
        sa.Column("fact_id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("is_person", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_mentions_channel_id")),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name=op.f("fk_mentions_fact_id")),
        sa.PrimaryKeyConstraint("fact_id", "key", name=op.f("pk_mentions")),
    )
    op.create_index(
        op.f("ix_mentions_key_channel_id_fact_id_name_kind_is_person"),
        "mentions",
        ["key", "channel_id", "fact_id", "name", "kind", "is_person"],
        unique=False,
    )
    op.create_table(
        "messages",
        sa.Column("id", ID, nullable=False),
        sa.Column("channel_id", ID, nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("author_id", ID, nullable=True),
        sa.Column("said_at", INSTANT, nullable=False),
        sa.Column("edited_at", INSTANT, nullable=True),
        sa.Column("thread", sa.Text(), nullable=True),
        sa.Column("reply_to", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("window_id", ID, nullable=True),
        sa.Column("meeting_id", ID, nullable=True),
        sa.Column("offset_seconds", sa.Float(), nullable=True),
        sa.Column("is_automatic", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_noise", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_erased", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["author_id"], ["people.id"], name=op.f("fk_messages_author_id")),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_messages_channel_id")),
        sa.ForeignKeyConstraint(["meeting_id"], ["meetings.id"], name=op.f("fk_messages_meeting_id")),
        sa.ForeignKeyConstraint(["window_id"], ["windows.id"], name=op.f("fk_messages_window_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_messages")),
        sa.UniqueConstraint("channel_id", "source_id", name=op.f("uq_messages_channel_id_source_id")),
    )
    op.create_index(op.f("ix_messages_author_id"), "messages", ["author_id"], unique=False)
    op.create_index(
        op.f("ix_messages_channel_id_said_at"), "messages", ["channel_id", "said_at"], unique=False
    )
    op.create_index(
        "ix_messages_erased",
        "messages",
        ["channel_id"],
        unique=False,
        sqlite_where=sa.text("is_erased = 1"),
        postgresql_where=sa.text("is_erased"),
    )
    op.create_index(op.f("ix_messages_meeting_id"), "messages", ["meeting_id"], unique=False)
    op.create_index(
        "ix_messages_noise",
        "messages",
        ["channel_id"],
        unique=False,
        sqlite_where=sa.text("is_noise = 1 AND is_erased = 0"),
        postgresql_where=sa.text("is_noise AND NOT is_erased"),
    )
    op.create_index(op.f("ix_messages_window_id"), "messages", ["window_id"], unique=False)
    op.create_table(
        "wordings",
        sa.Column("id", ID, nullable=False),
        sa.Column("fact_id", ID, nullable=False),
        sa.Column("use", CHOICE, nullable=False),
        sa.Column("author_id", ID, nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["author_id"], ["people.id"], name=op.f("fk_wordings_author_id")),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name=op.f("fk_wordings_fact_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_wordings")),
    )
    op.create_index(op.f("ix_wordings_fact_id"), "wordings", ["fact_id"], unique=False)
    op.create_table(
        "draft_citations",
        sa.Column("section_id", ID, nullable=False),
        sa.Column("fact_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name=op.f("fk_draft_citations_fact_id")),
        sa.ForeignKeyConstraint(
            ["section_id"],
            ["draft_sections.id"],
            name=op.f("fk_draft_citations_section_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("section_id", "fact_id", name=op.f("pk_draft_citations")),
    )
    op.create_index(op.f("ix_draft_citations_fact_id"), "draft_citations", ["fact_id"], unique=False)
    op.create_table(
        "fact_evolution_log",
        sa.Column("id", ID, nullable=False),
        sa.Column("fact_id", ID, nullable=False),
        sa.Column("operation", CHOICE, nullable=False),
        sa.Column("change", sa.JSON(), nullable=False),
        sa.Column("actor", CHOICE, nullable=False),
        sa.Column("person_id", ID, nullable=True),
        sa.Column("actor_name", sa.Text(), nullable=True),
        sa.Column("reason_id", ID, nullable=True),
        sa.Column("at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name=op.f("fk_fact_evolution_log_fact_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_fact_evolution_log_person_id")),
        sa.ForeignKeyConstraint(["reason_id"], ["wordings.id"], name=op.f("fk_fact_evolution_log_reason_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fact_evolution_log")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_fact_evolution_log_fact_id"), "fact_evolution_log", ["fact_id"], unique=False)
    op.create_table(
        "fact_source_links",
        sa.Column("fact_id", ID, nullable=False),
        sa.Column("message_id", ID, nullable=False),
        sa.Column("role", CHOICE, nullable=False),
        sa.Column("quote_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name=op.f("fk_fact_source_links_fact_id")),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name=op.f("fk_fact_source_links_message_id")
        ),
        sa.ForeignKeyConstraint(["quote_id"], ["wordings.id"], name=op.f("fk_fact_source_links_quote_id")),
        sa.PrimaryKeyConstraint("fact_id", "message_id", name=op.f("pk_fact_source_links")),
    )
    op.create_index(
        op.f("ix_fact_source_links_message_id"), "fact_source_links", ["message_id"], unique=False
    )
    op.create_index(op.f("ix_fact_source_links_quote_id"), "fact_source_links", ["quote_id"], unique=False)
    op.create_table(
        "message_texts",
        sa.Column("message_id", ID, autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name=op.f("fk_message_texts_message_id")),
        sa.PrimaryKeyConstraint("message_id", name=op.f("pk_message_texts")),
    )
    op.create_table(
        "reports",
        sa.Column("id", ID, nullable=False),
        sa.Column("fact_id", ID, nullable=False),
        sa.Column("person_id", ID, nullable=True),
        sa.Column("reason_id", ID, nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("is_closed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(["fact_id"], ["facts.id"], name=op.f("fk_reports_fact_id")),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name=op.f("fk_reports_person_id")),
        sa.ForeignKeyConstraint(["reason_id"], ["wordings.id"], name=op.f("fk_reports_reason_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reports")),
    )
    op.create_index(op.f("ix_reports_fact_id"), "reports", ["fact_id"], unique=False)
    op.create_table(
        "uploads",
        sa.Column("id", ID, nullable=False),
        sa.Column("message_id", ID, nullable=False),
        sa.Column("file_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("ready_at", INSTANT, nullable=True),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("meeting_channel_id", ID, nullable=True),
        sa.ForeignKeyConstraint(
            ["meeting_channel_id"], ["channels.id"], name=op.f("fk_uploads_meeting_channel_id")
        ),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name=op.f("fk_uploads_message_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uploads")),
        sa.UniqueConstraint("message_id", "file_id", name=op.f("uq_uploads_message_id_file_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_uploads_file_id"), "uploads", ["file_id"], unique=False)
    op.create_index(op.f("ix_uploads_ready_at"), "uploads", ["ready_at"], unique=False)

    _forbid_rewriting(["diary_events", "fact_evolution_log"])


def _forbid_rewriting(tables: list[str]) -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE EXCEPTION 'this table is append-only'; END $$"
        )
        for table in tables:
            op.execute(
                f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
                "EXECUTE FUNCTION refuse_rewrite()"
            )
        return
    for table in tables:
        for action in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{action} BEFORE {action} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'this table is append-only'); END"
            )
