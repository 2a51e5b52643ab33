"""Read a user's small text file, however it was saved, as the loader would."""

import io
from collections.abc import Callable
from pathlib import Path

from bridge.errors import SensebridgeError


class EncodingChoiceError(SensebridgeError):
    """`readings` shows one line as each likely encoding would read it."""

    def __init__(self, message: str, readings: dict[str, str]) -> None:
        super().__init__(message)
        self.readings = readings


def read_text(path: Path, encoding: str | None = None, *, can_choose: bool = False) -> str:
    try:
        return decode(path.read_bytes(), str(path), encoding, can_choose=can_choose)
    except OSError as error:
        raise SensebridgeError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def decode(
    data: bytes,
    name: str,
    encoding: str | None = None,
    *,
    can_choose: bool = False,
    tell: Callable[[str], None] = lambda _: None,
) -> str:
    """`can_choose` says that the user has an --encoding to set. `tell` hears a detected one."""
    # A proxy with no synonym files has no use for the loader.
    from ingest import IngestError, ReadOptions, decoding
    from ingest.errors import UnclearEncodingError

    advice = "Save it as UTF-8" + ", or name its encoding with --encoding" * can_choose
    try:
        encoding = ReadOptions(encoding=encoding).encoding
    except IngestError as error:
        raise SensebridgeError(str(error)) from error
    try:
        text = "".join(decoding.text_blocks(io.BytesIO(data), encoding, tell))
        text.encode()  # A bad byte has become a lone surrogate.
    except UnclearEncodingError as error:
        raise EncodingChoiceError(f"{name}: {error.doubt}. {advice}.", error.readings) from error
    except (IngestError, UnicodeError) as error:
        what = encoding or "one encoding"
        raise SensebridgeError(f"{name} is not text in {what}. {advice}.") from error
    # Files joined end to end carry a byte-order mark at each join; some exports pad with NULs.
    return text.replace("\ufeff", "").replace("\0", "")
