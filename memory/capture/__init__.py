"""What a live bot has read, may read and has yet to read."""
