"""The error that the loader raises on purpose."""


class IngestError(Exception):
    """A problem that the user can act on. The message names the cause and the next step."""
