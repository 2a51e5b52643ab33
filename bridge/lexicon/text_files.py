"""Read a user's text file, however it was saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from bridge.errors import SensebridgeError

# A short Chinese file is valid in many code pages, so only those in use for it may compete.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp1252"]


def read_text(path: Path) -> str:
    try:
        text = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS).best()
    except OSError as error:
        raise SensebridgeError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if text is None:
        raise SensebridgeError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return str(text)
