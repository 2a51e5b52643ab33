"""Rows of cells under a header: what CSV, TSV and spreadsheets have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ingest.columns import find_fields, missing_columns, unused
from ingest.errors import UnreadableError
from ingest.formats import Reading
from ingest.options import ReadOptions
from ingest.rows import Reject, Row

HEADER_SEARCH_ROWS = 50
_TOTALS = {"Total", "TOTAL", "Grand Total", "Subtotal", "合计", "总计", "小计", "合計", "總計"}

# A line, and the cells that start there. An empty cell is "".
Record = tuple[int, Sequence[Any]]


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(map(str.strip, map(str, cells)))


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
    top: Sequence[Record],
    rest: Iterable[Record | Reject],
    reading: Reading,
    most_cells: int | None = None,
) -> Iterator[Row | Reject]:
    """`top` ends with the header. Where cells can shift, a row over `most_cells` is broken."""
    *above, (_, header) = top
    for line, cells in above:
        if not is_blank(cells):
            reading.note("Skipped a line above the header", line)
    names, unnamed = _column_names(header)
    width = len(names)
    found = find_fields(names, reading.options)
    prose = [names.index(found[field]) for field in ("title", "text") if field in found]

    for record in rest:
        if isinstance(record, Reject):
            yield record
            continue
        line, cells = record
        if is_blank(cells) or cells == ["```"]:
            continue
        if cells == header:
            reading.note("Skipped a repeat of the header", line)
            continue
        if cells[0] in _TOTALS and is_blank([cells[i] for i in prose if 0 < i < len(cells)]):
            if 0 not in prose:
                reading.note("Skipped a row of totals", line)
                continue
            reading.note("Loaded a row that may be a row of totals", line)
        fields = dict(zip(names, cells, strict=False))
        if len(cells) != width:
            if most_cells:
                if not (min(prose) < len(cells) <= most_cells and is_blank(cells[width:])):
                    reason = (
                        f"the row has {len(cells)} cells and the header has {width}. "
                        "Put quotes around cells that hold the delimiter or a line break"
                    )
                    yield Reject(reading.file, line, reason, cells)
                    continue
                if len(cells) < width - len(unnamed):
                    reading.note("A row has fewer cells than the header", line)
            fields |= dict.fromkeys(names[len(cells) :], "")
            for position, cell in enumerate(cells[width:], width + 1):
                if not is_blank([cell]):
                    fields[unused(f"column_{position}", fields)] = cell
        for name in unnamed:
            if is_blank([fields[name]]):
                del fields[name]
        yield Row(reading.file, line, fields)


def _column_names(header: Sequence[Any]) -> tuple[list[str], list[str]]:
    """A distinct name for every column, and which of them had none."""
    given = _names(header)
    taken = set(given)
    names: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for position, original in enumerate(given, 1):
        name = original
        uses[name] += 1
        if not name or uses[name] > 1:
            name = unused(f"{name}_{uses[name]}" if name else f"column_{position}", taken)
        taken.add(name)
        names[name] = original
    return list(names), [name for name, original in names.items() if not original]
