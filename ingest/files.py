"""From paths to rows: folders, compression, and the choice of a reader by the file's content."""

import bz2
import errno
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any

from ingest import decoding
from ingest.errors import IngestError, UnreadableError
from ingest.formats import Reading, delimited, json_values, no_room, temporary_file
from ingest.rows import MAX_ROW_CHARACTERS, TOO_LONG, Notes, Reject, Row

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

File = str | os.PathLike[str]
STANDARD_INPUT = "-"

_MAX_LAYERS = 4
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as xlsx or CSV",
    rb"%PDF-": "a PDF. Export its text as JSON Lines, CSV or HTML",
    rb"Rar!\x1a|7z\xbc\xaf|(?s:.{257})ustar[\0 ]": "a tar, RAR or 7z archive. Unpack it first",
}
_DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile)
_WRITE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PACKED = r"(\.(gz|xz|bz2|zst))?$"
_PAGE_NAME = re.compile(r"\.[sx]?html?" + _PACKED, re.IGNORECASE)
_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)" + _PACKED, re.IGNORECASE)
_PAGE_START = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    path: Path | None
    """None for standard input."""
    page_id: str
    """The id, should the file be a page: its path from the folder that was named, inclusive."""
    size: int | None


def find_inputs(file: File, notes: Notes) -> list[Input]:
    if file == STANDARD_INPUT:
        return [Input(None, "", None)]
    path = Path(file)
    try:
        if not path.is_dir():
            size = path.stat().st_size
            return [Input(path, "/".join(path.resolve().parts[1:][-2:]), size or None)]
        inputs = list(_pages_in(path, notes))
    except OSError as error:
        raise IngestError(f"Cannot read {error.filename}: {error.strerror}.") from error
    if not inputs:
        raise IngestError(f"The folder {path} holds no HTML pages. Name other files one by one.")
    return inputs


def _pages_in(folder: Path, notes: Notes) -> Iterator[Input]:
    def fail(error: OSError) -> None:
        raise error

    top = folder.resolve().name
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders.sort()
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            notes.add("Skipped a link to another folder", str(link))
        for path in (Path(parent, name) for name in sorted(names)):
            if _PAGE_NAME.search(path.name) and not _is_system_file(path) and path.is_file():
                page_id = (top / path.relative_to(folder)).as_posix()
                yield Input(path, page_id, path.stat().st_size)
            else:
                notes.add("Skipped a file that is not an HTML page", str(path))


def _is_system_file(path: PurePath) -> bool:
    return path.name.startswith("._") or path.name in (".DS_Store", "Thumbs.db")


class _Metered(io.RawIOBase):
    """Reports the bytes read, before decompression, which is how progress is known."""

    def __init__(self, stream: Any, advance: Callable[[int], None]) -> None:
        self._stream, self._advance = stream, advance

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._advance(count)
        return count

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self._stream.seekable())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return int(self._stream.seek(offset, whence))


def read_input(
    source: Input, reading: Reading, advance: Callable[[int], None]
) -> Iterator[Row | Reject]:
    def rows() -> Iterator[Row | Reject]:
        with ExitStack() as stack:
            stream = (
                stack.enter_context(source.path.open("rb")) if source.path else sys.stdin.buffer
            )
            metered = io.BufferedReader(_Metered(stream, advance), 64 * 1024)
            yield from _read_stream(metered, source.page_id, reading, layers=0)

    return _until_unreadable(rows(), reading.file)


def _until_unreadable(rows: Iterator[Row | Reject], file: str) -> Iterator[Row | Reject]:
    """One bad file is one reject, and the other files still load."""
    try:
        yield from rows
    except UnreadableError as error:
        yield Reject(file, error.line, str(error))
    except _DAMAGE as error:
        reason = f"the file is damaged, cut short or unreadable ({error})"
        if isinstance(error, OSError) and error.errno in _WRITE_FAULTS:
            reason = str(no_room(error))
        elif isinstance(error, PermissionError):
            reason = f"it cannot be read: {error.strerror}"
        yield Reject(file, None, reason)


def _read_stream(
    stream: Any, page_id: str, reading: Reading, layers: int
) -> Iterator[Row | Reject]:
    if layers > _MAX_LAYERS:
        raise UnreadableError(f"it is packed more than {_MAX_LAYERS} times over. Unpack it first")
    magic = stream.peek(512)[:512]
    for pattern, what in _UNSUPPORTED.items():
        if re.match(pattern, magic):
            raise UnreadableError(f"it is {what}")
    with ExitStack() as stack:
        if opener := next((o for m, o in _DECOMPRESSORS.items() if magic.startswith(m)), None):
            unpacked = stack.enter_context(opener(stream))
            yield from _read_stream(unpacked, page_id, reading, layers + 1)
        elif magic.startswith((b"PK\x03\x04", b"PAR1\x15")):
            # These formats keep their table of contents at the end.
            if layers or not stream.seekable():
                packed, stream = stream, stack.enter_context(temporary_file())
                shutil.copyfileobj(packed, stream)
            if magic.startswith(b"PK"):
                yield from _read_zip(stream, reading, layers)
            else:
                from ingest.formats import parquet  # slow to import, as are the two below

                yield from parquet.read(stream, reading)
        else:
            yield from _read_text(stream, page_id, reading)


def _read_zip(stream: IO[bytes], reading: Reading, layers: int) -> Iterator[Row | Reject]:
    archive = zipfile.ZipFile(stream)
    if "[Content_Types].xml" in archive.namelist():
        from ingest.formats import workbook

        yield from workbook.read(archive, reading)
        return
    if "META-INF/manifest.xml" in archive.namelist():
        raise UnreadableError("it is an OpenDocument file. Save it as xlsx or CSV")
    for member in archive.infolist():
        if member.is_dir() or _is_system_file(PurePath(member.filename)):
            continue
        try:
            unpacked = archive.open(member)
        except RuntimeError as error:  # a password, or a compression method that Python lacks
            raise UnreadableError(f"it cannot be unpacked ({error})") from error
        inner = replace(reading, file=f"{reading.file}/{member.filename}")
        with unpacked:
            rows = _read_stream(unpacked, member.filename, inner, layers + 1)
            yield from _until_unreadable(rows, inner.file)


def _read_text(stream: IO[bytes], page_id: str, reading: Reading) -> Iterator[Row | Reject]:
    def note(encoding: str) -> None:
        if not encoding.startswith("utf"):
            reading.note(f"Read as {encoding}; --encoding overrules that")

    blocks = decoding.text_blocks(stream, reading.options.encoding, note)
    head = next(blocks, "")
    if _PAGE_NAME.search(reading.file) or _PAGE_START.match(head):
        return _read_page(chain([head], blocks), page_id, reading)
    if json_values.looks_like_json(head) or _JSON_NAME.search(reading.file):
        return json_values.read(head, blocks, reading)
    return delimited.read(decoding.lines(chain([head], blocks)), reading)


def _read_page(blocks: Iterator[str], page_id: str, reading: Reading) -> Iterator[Row | Reject]:
    from ingest.formats import pages

    page = ""
    for block in blocks:
        page += block
        if len(page) > MAX_ROW_CHARACTERS:
            raise UnreadableError(TOO_LONG)
    try:
        yield Row(reading.file, 1, {"_id": page_id, **pages.extract(page)})
    except UnicodeEncodeError:
        yield Reject(reading.file, 1, decoding.BAD_BYTES, page)
    except ValueError as error:
        yield Reject(reading.file, 1, str(error), page)
