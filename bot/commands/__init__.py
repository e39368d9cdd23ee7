"""Each command, written once and returning a neutral reply."""
