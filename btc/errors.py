"""Errors whose message is written for the user, and shown without a traceback."""


class BtcError(ValueError):
    """Something the user gave cannot be used. The message names the cause."""


class ScanError(BtcError):
    """A file or array cannot be read as a scan."""


class ModelError(BtcError):
    """A model name or folder cannot be loaded."""
