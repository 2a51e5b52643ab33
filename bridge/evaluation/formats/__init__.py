"""One reader for each family of judgement files. Each gives rows as written, still unchecked."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from bridge.errors import SensebridgeError

Column = Literal["query", "topic", "id", "grade"]

# Within a part, a name of an earlier group is more specific than any of a later one.
_NAMES: Mapping[Column, Sequence[str]] = {
    "query": ("querytext querystring searchterm 查询词 搜索词", "query 查询", "keywords question"),
    "topic": ("queryid qid topicid", "topic"),
    "id": ("docid documentid corpusid docno 文档id", "productid sku", "document doc 文档", "id"),
    "grade": ("grade rating relevance judgement judgment 相关度", "label rel gain", "score"),
}


class GradedRow(NamedTuple):
    place: str
    query: str
    """The query's text, if the file has it."""
    topic: str
    """The query's id, if the file has it."""
    id: str
    grades: Sequence[str]
    """One for each judge. It is blank where the document is listed but not yet judged."""


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def candidates(names: Sequence[str]) -> dict[Column, list[int]]:
    """For each part that is named, the positions of its most specific names."""
    plain = list(map(plain_name, names))
    found: dict[Column, list[int]] = {}
    for part, groups in _NAMES.items():
        for group in map(str.split, groups):
            if places := [at for at, name in enumerate(plain) if name in group]:
                # The engine's own `_id` is more specific than a row's `id`.
                found[part] = [at for at in places if names[at].strip() == "_id"] or places
                break
    return found


def find_parts(names: Sequence[str], place: str) -> dict[Column, int]:
    found = candidates(names)
    for part, (first, *others) in found.items():
        if others:
            raise SensebridgeError(
                f"{place}: both {names[first]!r} and {names[others[0]]!r} could be the {part}. "
                "Remove or rename one of them."
            )
    return {part: places[0] for part, places in found.items()}


def as_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None
