"""Bytes to text, and text to lines."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO

import chardet

from ingest.errors import UnclearEncodingError, UnreadableError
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
_MIN_LEAD = 2  # times the runner-up's confidence
_BEYOND_ASCII = re.compile(rb"[\0\x80-\xff]")
_TELLING_WORDS = re.compile(rb"[A-Za-z ]{0,16}(?:[\x80-\xff][ 0-9@-~]{0,16})+")
_FIRST_TELLING_LINE = re.compile(rb"[^\r\n\x80-\xff]{0,30}[\x80-\xff][^\r\n]{0,200}")


def text_blocks(
    stream: IO[bytes], encoding: str | None, tell: Callable[[str], None]
) -> Iterator[str]:
    """The stream's text. A bad byte becomes a lone surrogate, which rejects only its own row.

    `tell` is given the encoding, if that had to be detected.
    """
    blocks: Iterator[bytes] = iter(partial(stream.read, _BLOCK_BYTES), b"")
    if encoding is None:
        # ASCII says nothing about the encoding, and a file may open with any amount of it.
        for block in blocks:
            if _BEYOND_ASCII.search(block):
                block += next(blocks, b"")
                encoding = _detect(block)
                tell(encoding)
                blocks = chain([block], blocks)
                break
            yield block.decode("ascii")
    texts = codecs.iterdecode(blocks, encoding or "ascii", "surrogateescape")
    try:
        yield next(texts, "").removeprefix("\ufeff")
        yield from texts
    except UnicodeError as error:
        raise UnreadableError(f"it is not valid {encoding} ({error}). Set --encoding") from error


def _detect(block: bytes) -> str:
    # Given everything, chardet lets English and repeated rows outvote a little Chinese.
    sample = block if b"\0" in block else b" ".join(dict.fromkeys(_TELLING_WORDS.findall(block)))
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_ENCODINGS,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    # cp950 is Big5 as Windows writes it.
    names = [(guess["encoding"] or "utf-8").replace("big5hkscs", "cp950") for guess in guesses]
    best, second, *_ = [*(guess["confidence"] for guess in guesses), 0]
    # A code page accepts almost any bytes, so a wrong one would garble text without an error.
    if names[0].startswith("utf") or best >= max(_MIN_CONFIDENCE, _MIN_LEAD * second):
        return names[0]
    if not (line := _FIRST_TELLING_LINE.search(block)):
        return "utf-8"  # ASCII, padded with NULs
    rivals = names[:2] if best >= _MIN_CONFIDENCE else [*names, "utf-8"]
    raise UnclearEncodingError({name: line[0].decode(name, "replace")[:60] for name in rivals})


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
