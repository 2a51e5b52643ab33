"""Excel workbooks: every visible sheet that has a title or text column."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from zipfile import ZipFile

from ingest.columns import listed
from ingest.errors import UnreadableError
from ingest.formats import Reading, table
from ingest.formats.xlsx import Workbook
from ingest.rows import Reject, Row

MAX_SHARED_TEXT_BYTES = 8 * 1024**3


def read(archive: ZipFile, reading: Reading) -> Iterator[Row | Reject]:
    parts = archive.infolist()
    if any("sharedStrings" in p.filename and p.file_size > MAX_SHARED_TEXT_BYTES for p in parts):
        raise UnreadableError("its text unpacks to more than the limit of 8 GiB. Save it as CSV")
    try:
        with tempfile.TemporaryFile() as texts:
            yield from _sheets(Workbook(archive, texts), reading)
    except (KeyError, ValueError, TypeError, SyntaxError) as error:
        raise UnreadableError(f"it is not a valid xlsx workbook ({error})") from error


def _sheets(book: Workbook, reading: Reading) -> Iterator[Row | Reject]:
    wanted = reading.options.sheet
    names = [sheet.name for sheet in book.sheets]
    if wanted and wanted not in names:
        raise UnreadableError(f"there is no sheet {wanted!r} among {listed(names)}")
    problems = []
    loaded = False
    for sheet in book.sheets:
        here = replace(reading, file=f"{reading.file} [{sheet.name}]")
        if wanted and sheet.name != wanted:
            continue
        if not wanted and not sheet.visible:
            here.note("Skipped a hidden sheet; --sheet loads it")
            continue
        records = (record for record in book.rows(sheet) if not table.is_blank(record[1]))
        if not (top := list(islice(records, table.HEADER_SEARCH_ROWS))):
            continue
        try:
            end = table.find_header(top, reading.options) + 1
        except UnreadableError as error:
            if any(table.fields_named(cells, reading.options) > 1 for _, cells in top):
                # Too like a table of documents to pass over as notes.
                yield Reject(here.file, error.line, str(error))
                loaded = True
            else:
                here.note("Skipped a sheet with no title or text column")
                problems.append(f"in sheet {sheet.name!r}, {error}")
            continue
        loaded = True
        yield from table.rows(top[:end], chain(top[end:], records), here)
    if problems and not loaded:
        raise UnreadableError(problems[0])
