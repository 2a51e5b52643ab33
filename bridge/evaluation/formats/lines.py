"""Files with no header: TREC's qrels, and RankLib's lists."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bridge.errors import SensebridgeError
from bridge.evaluation.formats import GradedRow, as_number

# LETOR writes `#docid = ID` where the others write `# ID`.
_RANKLIB = re.compile(r"\s*(\S+)\s+qid:([^\s#]+)[^#]*(?:#\s*(?:docid\s*=\s*)?(\S*)(.*))?", re.S)
# Elasticsearch's learning-to-rank tools list the queries at the top, perhaps with a weight.
_RANKLIB_QUERY = re.compile(r"#\s*qid:([^\s:]+):(.*?)(?:\*\d+)?\s*$")


def read(lines: Sequence[str], name: str) -> Iterator[GradedRow] | None:
    """The rows, or None if the first is in neither form."""
    numbered = [
        (f"{name}, line {number}", line)
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.startswith(("#", "```"))
    ]
    if not numbered:
        return iter(())
    if _RANKLIB.match(numbered[0][1]):
        listed = (found for line in lines if (found := _RANKLIB_QUERY.match(line)))
        return _ranklib(numbered, {found[1]: found[2] for found in listed})
    cells = _cells(numbered[0][1])
    return _trec(numbered) if len(cells) == 4 and as_number(cells[3]) is not None else None


def _cells(line: str) -> list[str]:
    return [cell.strip('"') for cell in line.split()]


def _trec(numbered: Sequence[tuple[str, str]]) -> Iterator[GradedRow]:
    for place, line in numbered:
        if len(cells := _cells(line)) != 4:
            raise SensebridgeError(f"{place}: expected 4 columns, not {len(cells)}.")
        yield GradedRow(place, "", cells[0], cells[2], [cells[3]])


def _ranklib(numbered: Sequence[tuple[str, str]], listed: dict[str, str]) -> Iterator[GradedRow]:
    rows = []
    remarks = defaultdict(set)
    for place, line in numbered:
        if not (found := _RANKLIB.match(line)) or not found[3]:
            raise SensebridgeError(f"{place}: expected `grade qid:N # document`, with its id.")
        rows.append(GradedRow(place, "", found[2], found[3], [found[1]]))
        remarks[found[2]].add(found[4].strip())
    # After the id, Quepid writes the query. Others write the title, which differs line by line.
    if not listed and all(len(texts) == 1 for texts in remarks.values()):
        listed = {topic: texts.pop() for topic, texts in remarks.items()}
    return (row._replace(query=listed.get(row.topic, "")) for row in rows)
