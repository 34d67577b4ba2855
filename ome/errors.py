"""Failures that a user can act on."""


class OmeError(Exception):
    """`code` is stable, for scripts. The message names the cause and what to do next."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class FormatError(OmeError):
    """A card, statement or input file that cannot be read as one."""

    def __init__(self, message: str, *, line: int = 1, field: str = "") -> None:
        super().__init__("invalid", message)
        self.line = line
        self.field = field


class NewerFormatError(FormatError):
    """Written by a later OME, so its meaning is unknown here."""


class BusyError(OmeError):
    """Another process holds the library's lock."""


class ModelError(OmeError):
    """The embedding model cannot be fetched or loaded. Recall goes on with words."""
