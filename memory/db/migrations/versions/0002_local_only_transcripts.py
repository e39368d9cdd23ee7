"""Transcripts that were imported for a local-only channel become local-only too."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    channels = sa.table(
        "channels", sa.column("id"), sa.column("audience_id"), sa.column("is_local_only", sa.Boolean)
    )
    audiences = channels.alias("audiences")
    local_only = sa.select(audiences.c.id).where(audiences.c.is_local_only)
    op.execute(channels.update().where(channels.c.audience_id.in_(local_only)).values(is_local_only=True))
