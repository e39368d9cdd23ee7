"""What the Slack and Discord bots share: everything but the platforms themselves."""
