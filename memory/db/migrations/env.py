"""Alembic's entry point. The store passes in its connection, inside the writers' lock."""

from alembic import context

from memory.db.schema import metadata

context.configure(context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
with context.begin_transaction():
    context.run_migrations()
