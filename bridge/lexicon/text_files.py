"""Read a user's text file, however it was saved."""

from pathlib import Path

import chardet

from bridge.errors import SensebridgeError

# A short Chinese file is valid in many code pages, so only those in use for it may compete.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp1252"),
)


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        guess = chardet.detect(
            data,
            max_bytes=len(data) or 1,
            include_encodings=_ENCODINGS,
            no_match_encoding="utf-8",
            compat_names=False,
        )
        # Files joined end to end carry a byte-order mark at each join; some exports pad with NULs.
        return data.decode(guess["encoding"] or "utf-8").replace("\ufeff", "").replace("\0", "")
    except OSError as error:
        raise SensebridgeError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise SensebridgeError(
            f"{path} is not text in a known encoding. Save it as plain text in UTF-8."
        ) from error
