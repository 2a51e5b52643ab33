"""Excel workbooks: every visible sheet that has a title or text column."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from ingest.columns import listed
from ingest.errors import UnreadableError
from ingest.formats import Reading, table
from ingest.rows import Reject, Row

# A workbook's distinct texts are one table, which has to be in memory.
MAX_SHARED_TEXT_BYTES = 2 * 1024**3
_ZERO_PADDED = re.compile("00+")


def read(stream: IO[bytes], reading: Reading) -> Iterator[Row | Reject]:
    parts = zipfile.ZipFile(stream).infolist()
    if any("sharedStrings" in p.filename and p.file_size > MAX_SHARED_TEXT_BYTES for p in parts):
        raise UnreadableError("its text unpacks to more than the limit of 2 GiB. Save it as CSV")
    # openpyxl warns of the styles and extensions that it drops, which only matters when saving.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    try:
        with closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book:
            yield from _sheets(book, reading)
    except (KeyError, IndexError, ValueError, TypeError, SyntaxError) as error:
        raise UnreadableError(f"it is not a valid xlsx workbook ({error})") from error


def _sheets(book: openpyxl.Workbook, reading: Reading) -> Iterator[Row | Reject]:
    wanted = reading.options.sheet
    if wanted and wanted not in book.sheetnames:
        raise UnreadableError(f"there is no sheet {wanted!r} among {listed(book.sheetnames)}")
    problems = []
    loaded = False
    for sheet in [book[wanted]] if wanted else book.worksheets:
        here = replace(reading, file=f"{reading.file} [{sheet.title}]")
        if not wanted and sheet.sheet_state != "visible":
            here.note("Skipped a hidden sheet; --sheet loads it")
            continue
        records = _records(sheet)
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
                problems.append(f"in sheet {sheet.title!r}, {error}")
            continue
        loaded = True
        yield from table.rows(top[:end], chain(top[end:], records), here)
    if problems and not loaded:
        raise UnreadableError(problems[0])


def _records(sheet: Any) -> Iterator[table.Record]:
    # Some writers state a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_value(cell) for cell in row]
        if not table.is_blank(cells):
            yield line, cells


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    # The cell holds 42 and its format shows 00042, which is what the user means.
    if (
        type(value) in (int, float)
        and value % 1 == 0
        and _ZERO_PADDED.fullmatch(cell.number_format)
    ):
        return f"{int(value):0{len(cell.number_format)}d}"
    return value
