"""Judgements from any file that `formats` reads, and to the CSV that the console exports."""

import csv
import io
import re
import statistics
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bridge.errors import SensebridgeError
from bridge.evaluation.formats import GradedRow, as_number, lines, nested, tables
from ingest.documents import were_floats
from ingest.values import is_placeholder

MAX_GRADE = 1000

# A spreadsheet runs a cell that starts like a formula, and rewrites 007, 1e5, 1.10 and 3-4.
_NEEDS_GUARD = re.compile(r"['=+\-@\s]|0\d|\d{12}|\d+[eE]\d+$|\d+([-./:,]\d+)+$")
_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060]")
_LIKE_AN_ID = re.compile(r"[!-~]*\d[!-~]*")


class Judgement(NamedTuple):
    query: str
    """The query's text, or its id where the texts are in another file."""
    id: str
    grade: float


class NeedsTopicsError(SensebridgeError):
    """The file has its queries' ids, but not their texts."""


def to_csv(judgements: Iterable[Judgement]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(Judgement._fields)
    writer.writerows((_guard(query), _guard(id), _whole(grade)) for query, id, grade in judgements)
    return "\ufeff" + out.getvalue()  # Excel needs the mark to read UTF-8.


def parse_judgements(text: str, name: str, *, by_id: bool = False) -> list[Judgement]:
    """With `by_id` the texts are in another file, so a query is known by its id if it has one."""
    rows = [row for row in _rows(text, name) if not all(map(is_placeholder, row.grades))]
    if not rows:
        raise SensebridgeError(f"{name} holds no judgements.")
    has_texts, has_ids = any(row.query for row in rows), all(row.topic for row in rows)
    if not (by_id or has_texts) and all(_LIKE_AN_ID.fullmatch(row.topic) for row in rows):
        raise NeedsTopicsError(f"{name} names its queries by id, such as {rows[0].topic!r}.")
    by_topic = (by_id and has_ids) or not has_texts
    point_zero = ".0" * were_floats(row.id for row in rows)
    judgements: dict[tuple[str, str], Judgement] = {}
    for row in rows:
        judgement = Judgement(
            _unguard(row.topic if by_topic else row.query),
            _unguard(row.id, is_id=True).removesuffix(point_zero),
            _grade(row),
        )
        if not judgement.query or not judgement.id:
            raise SensebridgeError(f"{row.place}: the query or the id is empty.")
        earlier = judgements.setdefault(judgement[:2], judgement)
        if earlier != judgement:
            raise SensebridgeError(
                f"{row.place}: document {judgement.id!r} already has grade {earlier.grade} for "
                "this query. Keep one of the two rows."
            )
    return list(judgements.values())


def plain_query(text: str) -> str:
    """One form for texts that look the same."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def _rows(text: str, name: str) -> Iterable[GradedRow]:
    split: Sequence[str] = io.StringIO(text, newline="").readlines()
    if rows := nested.read(text, name) or tables.read(split, name) or lines.read(split, name):
        return rows
    raise SensebridgeError(
        f"{name} has no header with the columns query, id and grade, and is not in TREC's form "
        "`topic 0 document grade`, RankLib's `grade qid:N # document`, or JSON."
    )


def _grade(row: GradedRow) -> float:
    """The judges' mean."""
    numbers = []
    for cell in (cell for cell in row.grades if not is_placeholder(cell)):
        if (number := as_number(cell)) is None or not abs(number) <= MAX_GRADE:
            raise SensebridgeError(
                f"{row.place}: the grade {cell[:40]!r} is not a number up to {MAX_GRADE}."
            )
        numbers.append(number)
    return _whole(statistics.fmean(numbers))


def _whole(grade: float) -> float:
    return int(grade) if grade == int(grade) else grade


def _guard(cell: str) -> str:
    return f"'{cell}" if _NEEDS_GUARD.match(cell) or cell != plain_query(cell) else cell


def _unguard(cell: str, is_id: bool = False) -> str:
    if cell.startswith("'") and _guard(cell[1:]) == cell:
        return cell[1:]
    return re.sub(r'^="(.*)"$', r"\1", cell.strip()) if is_id else plain_query(cell)
