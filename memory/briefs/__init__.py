"""Recaps, digests and the assistants: what the record means for one person or one plan."""
