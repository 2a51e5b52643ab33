"""The errors that Sensebridge raises on purpose."""


class SensebridgeError(Exception):
    """A problem that the user can act on. The message names the cause and the next step."""


class UnsupportedQueryError(SensebridgeError):
    """The query holds nothing to rank by: no Chinese or English words, or too many characters."""
