"""The ways in which a model fails that call for different remedies."""

from memory.errors import ModelError


class UnavailableError(ModelError):
    """Any other request would fail too: an outage, a bad key, a spent budget."""


class UnreadableError(ModelError):
    """This text is too long for the model, or its filter refuses it. A part of it might pass."""


class BadOutputError(ModelError):
    """The reply was of no use: the wrong shape even after a repair, or all invented."""
