"""The cluster's response, ready to show."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from bridge.search import Response

MAX_SHOWN_CHARS = 500_000
_PLACE = re.compile(r"^\[(\d+):\d+\]|line: (\d+), column")


@dataclass(frozen=True)
class Answer:
    status: int
    text: str
    truncated: bool
    reason: str | None
    """Why the cluster refused."""
    line: int | None
    """The line of the request's body that it blames, from 1."""


def read_answer(response: Response) -> Answer:
    body = response.body
    # Formatting never decodes a value, so 1.10 and long integers are shown as they were sent.
    with suppress(msgspec.DecodeError, RecursionError):
        body = msgspec.json.format(body, indent=2)
    text = body.decode(errors="replace")
    reason, line = (
        _blame(member(parse(response), "error")) if response.status >= 400 else (None,) * 2
    )
    return Answer(
        response.status, text[:MAX_SHOWN_CHARS], len(text) > MAX_SHOWN_CHARS, reason, line
    )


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


def _blame(error: Any) -> tuple[str | None, int | None]:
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
