"""Errors that a person can act on. Their text is shown as it is."""


class TeamloreError(Exception):
    pass


class NotFoundError(TeamloreError):
    """Missing, or hidden from the viewer: the two must look the same."""


class NotRecordedError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("teamlore is not recording this channel.")


class NotAllowedError(TeamloreError):
    pass


class BadInputError(TeamloreError):
    pass


class RefusedChangeError(TeamloreError):
    """A Memory Change Request failed its validation."""


class StaleChangeError(RefusedChangeError):
    """The fact changed after the person saw it."""


class StoreError(TeamloreError):
    pass


class ModelError(TeamloreError):
    """A model could not be loaded or reached, or its output was unusable."""
