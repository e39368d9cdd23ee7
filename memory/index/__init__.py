"""Terms and vectors for every message and fact."""
