"""Backups, and moving a store to PostgreSQL."""
