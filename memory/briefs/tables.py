from enum import StrEnum

from sqlalchemy import Column, Table, Text

from memory.db.columns import Id, Instant, choice, flag, metadata, primary_id, reference


class Cadence(StrEnum):
    DAILY = "daily"
    WEEKLY = "weekly"


# A topic is its follower's own words, so forgetting them deletes it.
follows = Table(
    "follows",
    metadata,
    primary_id(),
    reference("person_id", "people", index=True),
    Column("topic", Text, nullable=False),
)

subscriptions = Table(
    "subscriptions",
    metadata,
    reference("person_id", "people", primary_key=True, autoincrement=False),
    choice("cadence", Cadence, nullable=True),
    flag("wants_reminders"),
    Column("digested_until", Instant, nullable=False),
)

recaps_taken = Table(
    "recaps_taken",
    metadata,
    reference("person_id", "people", primary_key=True),
    reference("channel_id", "channels", primary_key=True),
    Column("at", Instant, nullable=False),
)

# The channels that asked for warnings.
watches = Table(
    "watches",
    metadata,
    reference("channel_id", "channels", primary_key=True, autoincrement=False),
    Column("last_message_id", Id, nullable=False),  # the newest that has been checked
    Column("warned_at", Instant),
)
