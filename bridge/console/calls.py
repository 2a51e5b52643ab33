"""What the page may ask for, and the request to the cluster that it stands for."""

import json
import re
from typing import Annotated, Literal
from urllib.parse import unquote

from msgspec import Meta, Struct
from multidict import CIMultiDict

from bridge.config import Name
from bridge.console.trust import Refusal
from bridge.evaluation.searching import search_path
from bridge.protocol import route
from bridge.protocol.messages import Json
from bridge.search import Options, Request

MAX_TEMPLATE_CHARS = 16_000

_TARGET = re.compile(r'/[!"$-~]*')
_SPACE = re.compile(r"[ \t\r\n]*")


class Typed(Struct, frozen=True, forbid_unknown_fields=True):
    """A request as the editor holds it. It has no place for a host."""

    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
    target: str
    body: str = ""

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def is_search(self) -> bool:
        return all(route.endpoint(self.method, path) == "_search" for path in self._readings)

    @property
    def may_write(self) -> bool:
        return self.method not in ("GET", "HEAD") and not all(
            route.is_repeatable(self.method, path) for path in self._readings
        )

    @property
    def _readings(self) -> tuple[str, str]:
        # A gateway that decodes the path would turn /a%2F_doc/_search into a write.
        return self.path, unquote(self.path)

    def to_request(self, headers: CIMultiDict[str]) -> Request:
        if not _TARGET.fullmatch(self.target):
            raise Refusal(400, "bad_call", "`target` must be a percent-encoded path from `/`.")
        check_json(self.body)
        headers = headers.copy()
        if self.body:
            headers["Content-Type"] = "application/json"
        return Request(self.method, self.target, headers, self.body.encode())


class QueryCall(Struct, frozen=True, forbid_unknown_fields=True):
    """What the search box sends."""

    index: Name | None = None
    query: Name | None = None
    template: Annotated[str, Meta(max_length=MAX_TEMPLATE_CHARS)] | None = None
    """In place of the profile's."""
    options: Options = Options()


class SearchCall(QueryCall, frozen=True):
    """Either `index` and `query`, or a `request`."""

    size: Annotated[int, Meta(ge=1, le=100)] = 10
    request: Typed | None = None


def from_box(index: str, body: Json) -> Typed:
    # Laid out for the editor, which starts from the last search.
    typed = Typed("POST", search_path(index), json.dumps(body, ensure_ascii=False, indent=2))
    if not typed.is_search:
        raise Refusal(400, "bad_call", f"{index!r} is not the name of an index.")
    return typed


class TitlesCall(Struct, frozen=True, forbid_unknown_fields=True):
    index: Name
    ids: Annotated[list[Name], Meta(max_length=1000)]
    options: Options = Options()


class SendCall(Struct, frozen=True, forbid_unknown_fields=True):
    request: Typed
    options: Options = Options()
    confirmed: bool = False
    """Whether the user has agreed to a request that may change the cluster."""


def check_json(body: str) -> None:
    """Name the line of a syntax error. There may be several values, as in `_bulk`."""
    # Numbers stay text, because Python refuses very long ones that the engine takes.
    decoder, position = json.JSONDecoder(parse_int=str), 0
    try:
        while (space := _SPACE.match(body, position)) and space.end() < len(body):
            _, position = decoder.raw_decode(body, space.end())
    except json.JSONDecodeError as error:
        raise Refusal(400, "bad_json", error.msg.removesuffix(" at"), error.lineno) from error
    except RecursionError:
        raise Refusal(400, "bad_json", "The body is nested too deeply.", 1) from None
