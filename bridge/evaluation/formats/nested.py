"""JSON: the Search Relevance Workbench's, Quepid's, the Rated Ranking Evaluator's, and plain rows.

They differ in names and nesting, but in each a query's object holds its documents' grades.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from bridge.errors import SensebridgeError
from bridge.evaluation.formats import Column, GradedRow, find_parts

_SPACE = re.compile(r"\s*")
_QUERY_HOLDERS = ("placeholders", "params")
_GRADE_HOLDERS = ("ratings", "relevant_documents", "judgements", "judgments", "scores")


def read(text: str, name: str) -> Iterator[GradedRow] | None:
    """The rows, or None if the text is not JSON."""
    return _rows(text, name) if re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', text) else None


def _rows(text: str, name: str) -> Iterator[GradedRow]:
    # Numbers stay text, so that the id 1.10 is not 1.1.
    decoder, at = json.JSONDecoder(parse_int=str, parse_float=str), 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            value, at = decoder.raw_decode(text, space.end())
            yield from _queries(value, name)
    except json.JSONDecodeError as error:
        raise SensebridgeError(f"{name}, line {error.lineno}: invalid JSON: {error.msg}.") from None
    except RecursionError:
        raise SensebridgeError(f"{name}: the JSON nests too deeply.") from None


def _parts(value: dict[str, Any], name: str) -> dict[Column, str]:
    keys = [key for key, item in value.items() if isinstance(item, str | None)]
    return {part: value[keys[at]] or "" for part, at in find_parts(keys, name).items()}


def _queries(value: Any, name: str) -> Iterator[GradedRow]:
    if isinstance(value, list):
        for item in value:
            yield from _queries(item, name)
    elif isinstance(value, dict):
        own = _parts(value, name)
        for holder in (value[key] for key in _QUERY_HOLDERS if isinstance(value.get(key), dict)):
            own = {p: text for p, text in _parts(holder, name).items() if p == "query"} | own
        query, topic = own.get("query", ""), own.get("topic", "")
        if "query" not in own and "topic" not in own:
            yield from _queries(list(value.values()), name)
            return
        held = next((value[key] for key in _GRADE_HOLDERS if key in value), None)
        for id, grades in _graded(held, own, name):
            yield GradedRow(f"{name}, query {query or topic!r}", query, topic, id, grades)


def _graded(held: Any, own: dict[Column, str], name: str) -> Iterator[tuple[str, list[str]]]:
    if isinstance(held, dict):
        for key, item in held.items():
            if isinstance(item, list):  # a grade, and the documents that have it
                yield from ((str(id), [key]) for id in item)
            else:
                grade = _parts(item, name).get("grade") if isinstance(item, dict) else item
                yield key, [str(grade or "")]
    elif isinstance(held, list):
        entries = [_parts(item, name) for item in held if isinstance(item, dict)]
        if any("id" in entry for entry in entries):
            yield from ((entry.get("id", ""), [entry.get("grade", "")]) for entry in entries)
        else:  # one document, and each judge's grade
            yield own.get("id", ""), [entry.get("grade", "") for entry in entries]
    elif "grade" in own:
        yield own.get("id", ""), [own["grade"]]
