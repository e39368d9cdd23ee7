"""The diary (L2): what was said, with no inference."""
