"""The `teamlore` command line."""
