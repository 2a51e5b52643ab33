"""Tables with a header: the console's, BEIR's, Quepid's, and people's own."""

import csv
import re
from collections.abc import Iterator, Sequence

from bridge.errors import SensebridgeError
from bridge.evaluation.formats import GradedRow, candidates, find_parts, plain_name

HEADER_SEARCH_LINES = 20

_BOOK = ["query", "docid"]
"""Quepid's export of a book starts so, and then has a column for each judge, under their name."""
_NO_JUDGE = re.compile(r"rank|position|click|count|impression|view|score|price|time|date|id$")


def read(lines: Sequence[str], name: str) -> Iterator[GradedRow] | None:
    """The rows, or None if there is no header."""
    for start, line in enumerate(lines[:HEADER_SEARCH_LINES]):
        for delimiter in ",\t;|，":
            if _is_header(line.split(delimiter)):
                return _rows(lines, start, delimiter, name)
    return None


def _is_header(cells: Sequence[str]) -> bool:
    found = candidates(cells).keys()
    has_grades = "grade" in found or bool(_judges(cells))
    return has_grades and "id" in found and not found.isdisjoint(("query", "topic"))


def _judges(header: Sequence[str]) -> list[int]:
    names = list(map(plain_name, header))
    if names[:2] != _BOOK or any(map(_NO_JUDGE.search, names[2:])):
        return []
    return [at for at in range(2, len(names)) if names[at]]


def _rows(lines: Sequence[str], start: int, delimiter: str, name: str) -> Iterator[GradedRow]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = next(reader)
        at = find_parts(header, f"{name}, line {start + 1}")
        graded = [at.pop("grade")] if "grade" in at else _judges(header)
        for row in reader:
            place = f"{name}, line {start + reader.line_num}"
            if any(map(str.strip, row[len(header) :])):
                raise SensebridgeError(
                    f"{place}: more cells than the header has. Put quotes around a "
                    f"query that holds {delimiter!r}."
                )
            if row == header:  # Joined files repeat it.
                continue
            row += [""] * (len(header) - len(row))
            query, topic, id = (row[at[p]] if p in at else "" for p in ("query", "topic", "id"))
            # Quepid joins the ratings of its anonymous judges.
            yield GradedRow(place, query, topic, id, [g for n in graded for g in row[n].split("|")])
    except csv.Error as error:
        raise SensebridgeError(f"{name}, line {start + reader.line_num}: {error}.") from error
