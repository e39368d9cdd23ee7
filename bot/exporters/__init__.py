"""Writes what a viewer may read into files."""
