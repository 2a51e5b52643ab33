"""Bytes to text, and text to lines."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO

import chardet

from ingest.errors import UnreadableError
from ingest.rows import MAX_ROW_CHARACTERS, TOO_LONG

BAD_BYTES = (
    "the row holds bytes that are invalid in the file's encoding, or half of a surrogate pair. "
    "Fix the row, or set --encoding"
)

_BLOCK_BYTES = 256 * 1024
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp1252"),
)
_MIN_CONFIDENCE = 0.015
# Cut in fours, which keeps UTF-16 and UTF-32 aligned.
_ASCII_RUN = re.compile(rb"([\t-~]{4})(?:[\t-~]{4})++")
_BEYOND_ASCII = re.compile(rb"[\0\x80-\xff]")


def text_blocks(
    stream: IO[bytes], encoding: str | None, tell: Callable[[str], None]
) -> Iterator[str]:
    """The stream's text. A bad byte becomes a lone surrogate, which rejects only its own row."""
    blocks: Iterator[bytes] = iter(partial(stream.read, _BLOCK_BYTES), b"")
    if encoding is None:
        # ASCII says nothing about the encoding, and a file may open with any amount of it.
        for block in blocks:
            if found := _BEYOND_ASCII.search(block):
                block += next(blocks, b"")
                encoding = _detect(block[max(found.start() - 64, 0) // 4 * 4 :])
                if not encoding.startswith("utf"):
                    tell(f"Read as {encoding}; --encoding overrules that")
                blocks = chain([block], blocks)
                break
            yield block.decode("ascii")
    texts = codecs.iterdecode(blocks, encoding or "ascii", "surrogateescape")
    try:
        yield next(texts, "").removeprefix("\ufeff")
        yield from texts
    except UnicodeError as error:
        raise UnreadableError(f"it is not valid {encoding} ({error}). Set --encoding") from error


def _detect(sample: bytes) -> str:
    # Among much English, a little Chinese would be outvoted and pass for accented letters.
    sample = _ASCII_RUN.sub(rb"\1", sample)
    guess = chardet.detect(
        sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    encoding = guess["encoding"] or "utf-8"
    # A code page accepts almost any bytes, so a wrong one would garble text without an error.
    if not encoding.startswith("utf") and guess["confidence"] < _MIN_CONFIDENCE:
        raise UnreadableError(
            "its encoding is unclear: it is in a foreign code page, or mixes UTF-8 with other "
            "bytes. Name the encoding with --encoding"
        )
    return "cp950" if encoding == "big5hkscs" else encoding  # Big5 as Windows writes it


def lines(blocks: Iterable[str]) -> Iterator[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    held: list[str] = []
    size = count = 0
    for block in blocks:
        # A final CR may be half of a CRLF.
        cut = max(block.rfind("\n"), block.rfind("\r", 0, -1)) + 1
        if cut:
            whole = io.StringIO("".join([*held, block[:cut]]), newline="").readlines()
            held, size, count = [], 0, count + len(whole)
            yield from whole
        held.append(block[cut:])
        size += len(block) - cut
        if size > MAX_ROW_CHARACTERS:
            raise UnreadableError(TOO_LONG, count + 1)
    yield from io.StringIO("".join(held), newline="")
