"""What the long-running commands share: logs, health, metrics and checks."""
