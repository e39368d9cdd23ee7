"""Who can read which channel."""
