"""Each page, with the actions that its forms send."""
