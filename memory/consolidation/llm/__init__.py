"""Extract and Consolidate, done by an LLM. It proposes; the code checks every id, quote and statement."""
