"""Excel workbooks: every visible sheet that has a title or text column."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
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

Views = Callable[[bool], openpyxl.Workbook]


def read(stream: IO[bytes], reading: Reading) -> Iterator[Row | Reject]:
    parts = zipfile.ZipFile(stream).infolist()
    if any("sharedStrings" in p.filename and p.file_size > MAX_SHARED_TEXT_BYTES for p in parts):
        raise UnreadableError("its text unpacks to more than the limit of 2 GiB. Save it as CSV")
    # openpyxl warns of the styles and extensions that it drops, which only matters when saving.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    try:
        yield from _sheets(cache(partial(_open, stream)), reading)
    except (KeyError, IndexError, ValueError, TypeError, SyntaxError) as error:
        raise UnreadableError(f"it is not a valid xlsx workbook ({error})") from error


def _open(stream: IO[bytes], results: bool) -> openpyxl.Workbook:
    """openpyxl shows a workbook's formulas or their saved results, never both."""
    return openpyxl.load_workbook(stream, read_only=True, data_only=results, keep_links=False)


def _sheets(views: Views, reading: Reading) -> Iterator[Row | Reject]:
    book = views(False)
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
        records = _records(views, sheet.title, here)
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


def _cells(views: Views, title: str, results: bool) -> Iterator[tuple[int, Any]]:
    sheet: Any = views(results)[title]
    # Some writers state a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    yield from enumerate(sheet.iter_rows(), 1)


def _records(views: Views, title: str, reading: Reading) -> Iterator[table.Record]:
    results = _cells(views, title, results=True)  # not opened until there is a formula
    for line, row in _cells(views, title, results=False):
        if any(cell.data_type == "f" for cell in row):
            saved = next(cells for number, cells in results if number == line)
            # Libraries store any text that starts with "=" as a formula, and save no result.
            row = [
                written if result.value is None and result.data_type == "n" else result
                for written, result in zip(row, saved, strict=True)
            ]
            if any(cell.data_type == "f" for cell in row):
                reading.note("Kept a formula as text, because it has no saved result", line)
        cells = [_value(cell) for cell in row]
        if not table.is_blank(cells):
            yield line, cells


def _value(cell: Any) -> Any:
    value = getattr(cell.value, "text", cell.value)  # an array formula is an object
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
