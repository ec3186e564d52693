"""Errors that the user can act on. The command line shows them as one line, without a traceback."""


class TdtstreamError(Exception):
    """A fault in the input, the settings or the surroundings. The message names the cause."""


class SettingsError(TdtstreamError):
    """A setting is unknown, malformed or in conflict with another."""


class RejectedError(TdtstreamError):
    """One record cannot be used. The stream goes on without it."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(cause, message)
        #: One of a few fixed words, such as ``bad_json``, so that it can label a metric.
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


class DamagedDataError(TdtstreamError):
    """A stored snapshot, journal entry or model does not match its checksum or its format."""


class IncompatibleDataError(TdtstreamError):
    """Stored data is intact, but comes from a newer format or from another text analysis."""
