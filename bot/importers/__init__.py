"""Readers that turn files into diary events."""
