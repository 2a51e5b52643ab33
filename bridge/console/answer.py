"""The cluster's response, ready to show."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec

from bridge.protocol.refusals import blame, member, parse
from bridge.search import Response

MAX_SHOWN_CHARS = 500_000


@dataclass(frozen=True)
class ShownAnswer:
    status: int
    text: str
    truncated: bool
    reason: str | None
    """Why the cluster refused."""
    line: int | None
    """The line of the request's body that it blames, from 1."""


def read_answer(response: Response) -> ShownAnswer:
    body = response.body
    # Formatting never decodes a value, so 1.10 and long integers are shown as they were sent.
    with suppress(msgspec.DecodeError, RecursionError):
        body = msgspec.json.format(body, indent=2)
    text = body.decode(errors="replace")
    reason, line = (
        blame(member(parse(response), "error")) if response.status >= 400 else (None,) * 2
    )
    return ShownAnswer(
        response.status, text[:MAX_SHOWN_CHARS], len(text) > MAX_SHOWN_CHARS, reason, line
    )
