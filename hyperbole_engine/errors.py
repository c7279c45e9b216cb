"""Errors whose message is meant for the user."""


class HyperboleError(Exception):
    """Base of every error that names its cause and, where there is one, the remedy."""


class InputError(HyperboleError):
    """The text, file or option cannot be used."""


class ModelError(HyperboleError):
    """The models cannot be fetched, built or loaded."""


class DownloadError(ModelError):
    """A file did not arrive, or arrived damaged."""


class Cancelled(HyperboleError):
    """The caller withdrew the request."""
