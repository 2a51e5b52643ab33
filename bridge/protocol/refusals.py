"""Read any answer of the cluster's, and find what an error blames."""

import json
import re
from contextlib import suppress
from typing import Any

from bridge.protocol.messages import Response

_PLACE = re.compile(r"^\[(\d+):\d+\]|line: (\d+), column")


def parse(response: Response) -> Any:
    """None unless it is JSON. Unlike msgspec, `json` takes the lone surrogates that hits hold."""
    with suppress(ValueError, RecursionError):
        return json.loads(response.body)
    return None


def member(value: Any, *path: str) -> Any:
    """`filter_path` can remove any part of a response, so nothing in one is certain."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def blame(error: Any) -> tuple[str | None, int | None]:
    """The reasons, and the line of the request's body, from 1."""
    if not isinstance(error, dict):
        return (error if isinstance(error, str) else None), None
    causes = [error]
    while isinstance(inner := causes[-1].get("caused_by"), dict):
        causes.append(inner)
    causes[1:1] = [cause for cause in error.get("root_cause", ()) if isinstance(cause, dict)]
    reasons = dict.fromkeys(str(cause["reason"]) for cause in causes if cause.get("reason"))
    # The innermost cause is the most exact.
    line = next(filter(None, map(_line, reversed(causes))), None)
    return "\n".join(reasons) or None, line


def _line(cause: dict[str, Any]) -> int | None:
    if isinstance(line := cause.get("line"), int) and line > 0:
        return line
    place = _PLACE.search(str(cause.get("reason")))
    return int(place[1] or place[2]) if place else None
