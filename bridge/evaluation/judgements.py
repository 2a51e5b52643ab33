"""Judgement files: CSV as the console exports it and as people save it, BEIR's TSV, and TREC's."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bridge.errors import SensebridgeError
from bridge.text_files import decode

MAX_GRADE = 1000
HEADER_SEARCH_LINES = 20

_COLUMNS = (
    ("query", "querytext", "queryid", "qid", "topic", "查询"),
    ("id", "docid", "documentid", "corpusid", "docno", "文档"),
    ("grade", "score", "rating", "relevance", "judgement", "judgment", "label", "相关度"),
)
# A spreadsheet runs a cell that starts like a formula, and rewrites ids such as 007 and 1e5.
_NEEDS_GUARD = re.compile(r"['=+\-@\s]|0\d|\d{12}|\d+[eE]\d+$")


class Judgement(NamedTuple):
    query: str
    """The query's text, or its id where the texts are in another file."""
    id: str
    grade: int


def to_csv(judgements: Iterable[Judgement]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(Judgement._fields)
    writer.writerows((_guard(query), _guard(id), grade) for query, id, grade in judgements)
    return "\ufeff" + out.getvalue()  # Excel needs the mark to read UTF-8.


def parse_csv(data: bytes, name: str) -> list[Judgement]:
    """Read a table with query, id and grade columns, or TREC's four columns with no header."""
    judgements: dict[tuple[str, str], Judgement] = {}
    lines = io.StringIO(decode(data, name), newline="").readlines()
    for line, (query, id, grade) in _rows(lines, name):
        place = f"{name}, line {line}"
        if not grade.strip():
            continue  # listed, but not judged yet
        if (number := _grade(grade)) is None:
            raise SensebridgeError(
                f"{place}: the grade {grade[:40]!r} is not a whole number up to {MAX_GRADE}."
            )
        judgement = Judgement(_unguard(query), _unguard(id), number)
        if not judgement.query or not judgement.id:
            raise SensebridgeError(f"{place}: the query or the id is empty.")
        earlier = judgements.setdefault(judgement[:2], judgement)
        if earlier != judgement:
            raise SensebridgeError(
                f"{place}: document {judgement.id!r} already has grade {earlier.grade} for this "
                "query. Keep one of the two rows."
            )
    if not judgements:
        raise SensebridgeError(f"{name} holds no judgements.")
    return list(judgements.values())


def _grade(cell: str) -> int | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return int(number) if number.is_integer() and abs(number) <= MAX_GRADE else None


def _rows(lines: Sequence[str], name: str) -> Iterator[tuple[int, Sequence[str]]]:
    for start, line in enumerate(lines[:HEADER_SEARCH_LINES]):
        for delimiter in ",\t;|":
            if columns := _find_columns(line.split(delimiter)):
                return _table_rows(lines, start, delimiter, columns, name)
    trec = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
    if trec and (len(trec[0][1]) != 4 or _grade(trec[0][1][3]) is None):
        raise SensebridgeError(
            f"{name} has no header with the columns query, id and grade, and is not in TREC's "
            "form `topic 0 document grade`."
        )
    for number, cells in trec:
        if len(cells) != 4:
            raise SensebridgeError(f"{name}, line {number}: expected 4 columns, not {len(cells)}.")
    return ((number, (topic, id, grade)) for number, (topic, _, id, grade) in trec)


def _find_columns(header: Sequence[str]) -> list[int] | None:
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    found = [[names.index(name) for name in known if name in names] for known in _COLUMNS]
    return [places[0] for places in found] if all(found) else None


def _table_rows(
    lines: Sequence[str], header: int, delimiter: str, columns: Sequence[int], name: str
) -> Iterator[tuple[int, Sequence[str]]]:
    reader = csv.reader(lines[header:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        width = len(next(reader))
        for row in reader:
            line = header + reader.line_num
            if any(map(str.strip, row[width:])):
                raise SensebridgeError(
                    f"{name}, line {line}: more cells than the header has. Put quotes around a "
                    f"query that holds {delimiter!r}."
                )
            cells = [row[column] if column < len(row) else "" for column in columns]
            if not _find_columns(cells):  # Joined files repeat their header.
                yield line, cells
    except csv.Error as error:
        raise SensebridgeError(f"{name}, line {header + reader.line_num}: {error}.") from error


def _guard(cell: str) -> str:
    return f"'{cell}" if _NEEDS_GUARD.match(cell) or cell != cell.strip() else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _guard(cell[1:]) == cell else cell.strip()
