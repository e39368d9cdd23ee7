"""The whole domain: what was said, what was settled, and who may know."""
