"""The errors that the loader raises on purpose."""


class IngestError(Exception):
    """A problem that the user can act on. The message names the cause and the next step."""


class UnreadableError(IngestError):
    """Reading a file cannot go on. The caller adds the file's name."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line
