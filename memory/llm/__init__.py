"""The one way to an LLM: litellm, with timeouts, retries, checked replies, a ledger and a budget."""
