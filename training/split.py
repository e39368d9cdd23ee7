"""Which workspaces the network never sees, so that thresholds can be set on them."""

from zlib import crc32

from training.corpus import Workspace

ONE_IN = 7
SERIES_NAME_CHARS = 6  # AMI's ES2002a to ES2002d are one team's four meetings


def is_held_back(workspace: Workspace) -> bool:
    team = workspace.name[:SERIES_NAME_CHARS] if workspace.is_meeting else workspace.name
    return team.startswith("held-") or crc32(team.encode()) % ONE_IN == 0
