"""Scores the memory against labelled chat, and tunes the LLM's prompts on it."""
