"""How files are read."""

from dataclasses import dataclass

from ingest.errors import IngestError


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Every option overrules something that is otherwise found in the file itself."""

    id_column: str | None = None
    title_column: str | None = None
    text_column: str | None = None
    url_column: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    html: bool = False
    """The text column holds HTML pages, to be reduced to their main text."""

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise IngestError(
                f"The delimiter {self.delimiter!r} must be one character, not a quote or line end."
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise IngestError(
                f"Unknown encoding {self.encoding!r}. Try utf-8, gb18030, big5, utf-16 or cp1252."
            ) from None
