"""Typed settings, read from the environment and a `.env` file."""
