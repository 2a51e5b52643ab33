"""Rows of cells under a header: what CSV, TSV and spreadsheets have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ingest.columns import find_fields, missing_columns, unused
from ingest.errors import UnreadableError
from ingest.formats import Reading
from ingest.options import ReadOptions
from ingest.rows import Reject, Row

HEADER_SEARCH_ROWS = 50

# A line, and the cells that start there. An empty cell is "".
Record = tuple[int, Sequence[Any]]


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(cell != "" and str(cell).strip() for cell in cells)


def _names(cells: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in cells]


def _filled(cells: Sequence[Any]) -> list[str]:
    return [name for name in _names(cells) if name]


def fields_named(cells: Sequence[Any], options: ReadOptions) -> int:
    return len(find_fields([name[:200] for name in _filled(cells)], options))


def find_header(top: Sequence[Record], options: ReadOptions) -> int:
    """The position in `top` of the first row that names the most fields."""
    known = [fields_named(cells, options) for _, cells in top]
    widths = [len(_filled(cells)) for _, cells in top]
    best = known.index(max(known)) if any(known) else widths.index(max(widths))
    line, header = top[best]
    if problem := missing_columns(_filled(header), options):
        raise UnreadableError(problem, line)
    for (above, cells), width in zip(top[:best], widths, strict=False):
        # Titles and export details are narrow. Skipping a full row could be skipping data.
        if width >= max(widths[best], 3) and not str(cells[0]).startswith("#"):
            raise UnreadableError(
                f"the header could be this line or line {above}. Delete what is above the header, "
                "or name the columns with --title-column and --text-column",
                line,
            )
    return best


def rows(
    top: Sequence[Record], rest: Iterable[Record | Reject], reading: Reading, *, ragged: bool
) -> Iterator[Row | Reject]:
    """`top` ends with the header. Unless the format is `ragged`, extra cells mean a broken row."""
    *above, (_, header) = top
    for line, cells in above:
        if not is_blank(cells):
            reading.note("Skipped a line above the header", line)
    names: list[str] = []
    given = _names(header)
    for position, name in enumerate(given, 1):
        fresh = name and name not in names
        names.append(name if fresh else unused(name or f"column_{position}", {*given, *names}))
    unnamed = [name for name, original in zip(names, given, strict=True) if not original]
    width = len(names)
    # The empty columns that a trailing separator makes must not take in a shifted row's cells.
    named_width = max(position for position, name in enumerate(given, 1) if name)
    found = find_fields(names, reading.options)
    last_prose = max(names.index(found[field]) for field in ("title", "text") if field in found)

    for record in rest:
        if isinstance(record, Reject):
            yield record
            continue
        line, cells = record
        if is_blank(cells):
            continue
        if cells == header:
            reading.note("Skipped a repeat of the header", line)
            continue
        fields = dict(zip(names, cells, strict=False))
        if len(cells) != width or unnamed:
            if not ragged and (len(cells) <= last_prose or not is_blank(cells[named_width:])):
                reason = (
                    f"the row has {len(cells)} cells and the header has {named_width}. "
                    "Put quotes around cells that hold the delimiter or a line break"
                )
                yield Reject(reading.file, line, reason, cells)
                continue
            fields |= dict.fromkeys(names[len(cells) :], "")
            for name in unnamed:
                if fields[name] == "":
                    del fields[name]
            for position, cell in enumerate(cells[width:], width + 1):
                if cell != "":
                    fields[unused(f"column_{position}", fields)] = cell
        yield Row(reading.file, line, fields)
