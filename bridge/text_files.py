"""Read a user's small text file, however it was saved, as the loader would."""

import io
from pathlib import Path

from bridge.errors import SensebridgeError
from ingest import IngestError, decoding


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise SensebridgeError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def decode(data: bytes, name: str) -> str:
    try:
        text = "".join(decoding.text_blocks(io.BytesIO(data), None, lambda _: None))
        text.encode()  # A bad byte has become a lone surrogate.
    except (IngestError, UnicodeError) as error:
        raise SensebridgeError(f"{name} is not text in one encoding. Save it as UTF-8.") from error
    # Files joined end to end carry a byte-order mark at each join; some exports pad with NULs.
    return text.replace("\ufeff", "").replace("\0", "")
