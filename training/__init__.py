"""Training data, and the scripts that make the shipped weights. Not part of the installed package."""
