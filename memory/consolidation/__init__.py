"""The write path, from windows of messages to facts."""
