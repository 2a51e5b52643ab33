"""Take searches out of an HTTP request, and put rewritten ones back into it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from bridge.protocol import codec, route
from bridge.protocol.messages import Json, Request, Search, Skip
from bridge.protocol.window import mask

_JSON = re.compile(r"\s*application/(vnd\.\w+\+)?(json|x-ndjson)\s*(;|$)", re.IGNORECASE)
_NOT_JSON = re.compile("yaml|cbor|smile", re.IGNORECASE)
_ITEM_PARAMS: tuple[str, ...] = ("preference", "search_pipeline")

# The client would get these whatever was done to its search, so there is no point in asking twice.
FINAL_STATUSES = (401, 403, 404)
_FINAL_CAUSES = ("query_shard_exception", "index_closed_exception", "invalid_index_name_exception")


@dataclass(frozen=True, slots=True)
class Envelope:
    """A `_search` or `_msearch` request, opened."""

    request: Request
    path: str
    query: str
    params: Mapping[str, str]
    content: bytes

    @property
    def indices(self) -> tuple[str, ...]:
        return route.indices(self.path, self.params)


@dataclass(frozen=True, slots=True)
class Item:
    """The two lines of one search in an `_msearch`."""

    header: bytes
    body: bytes


def is_signed(headers: Mapping[str, str], target: str) -> bool:
    return headers.get("Authorization", "").startswith("AWS4-") or "X-Amz-Signature=" in target


def open_envelope(request: Request, limit: int) -> Envelope:
    headers = request.headers
    if is_signed(headers, request.target):
        raise Skip("signed_request")
    if not request.target.isascii():
        raise Skip("unreadable_request")
    path, _, query = request.target.partition("?")
    params = route.parameters(query)
    if "source" in params:
        raise Skip("source_parameter")
    types = headers.getall("Content-Type", [])
    if (
        _NOT_JSON.search(params.get("format") or headers.get("Accept", ""))
        or len(types) > 1
        or not (_JSON.match(types[0]) if types else not request.body)
    ):
        raise Skip("unsupported_format")
    encoding = headers.get("Content-Encoding", "")
    content = codec.decompress(request.body, encoding, limit, "request_too_large")
    return Envelope(request, path, query, params, content)


def read_search(envelope: Envelope) -> Search:
    return Search(envelope.indices, envelope.params, codec.load(envelope.content))


def write_search(envelope: Envelope, search: Search, gzip: bool) -> Request:
    query = route.with_parameters(envelope.query, search.params)
    return _sealed(envelope, query, codec.dump(search.body) if search.body else b"", gzip)


def split_items(envelope: Envelope) -> list[Item]:
    *lines, tail = envelope.content.split(b"\n")
    # OpenSearch drops an empty first line, where Elasticsearch 8 reads it as an empty header.
    dropped = lines[:1] == [b""]
    if tail or not lines or len(lines) % 2 != dropped:
        raise Skip("unreadable_request")
    return [Item(*lines[at : at + 2]) for at in range(dropped, len(lines), 2)]


def read_item(envelope: Envelope, item: Item) -> Search:
    header = _header(item)
    names = header.get("index", header.get("indices"))
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        names = ",".join(names)
    if not isinstance(names, str | None):
        raise Skip("unreadable_request")
    indices = envelope.indices if names is None else route.split_names(names)
    given = {**envelope.params, **header}
    params = {name: str(given[name]) for name in _ITEM_PARAMS if name in given}
    return Search(indices, params, codec.load(item.body))


def write_item(item: Item, search: Search) -> Item:
    header = {"preference": search.params["preference"]} | _header(item)
    return Item(codec.dump(header), codec.dump(search.body))


def write_items(envelope: Envelope, items: Sequence[Item], gzip: bool) -> Request:
    # An empty header is spelled out, because this item may now be the first.
    lines = b"".join(b"%b\n%b\n" % (item.header or b"{}", item.body) for item in items)
    return _sealed(envelope, envelope.query, lines, gzip)


class _Answers(msgspec.Struct):
    responses: list[msgspec.Raw]


class _Cause(msgspec.Struct):
    type: str = ""


class _Error(msgspec.Struct):
    root_cause: list[_Cause] = []


class _Failure(msgspec.Struct):
    error: _Error
    status: int = 500


_ITEM_ERROR = re.compile(rb'\{\s*"error"')


def split_answers(body: bytes, count: int) -> tuple[bytes, list[msgspec.Raw]]:
    """The body, masked if it had to be, and each item's answer within it."""
    try:
        answers = msgspec.json.decode(body, type=_Answers).responses
    except (msgspec.DecodeError, RecursionError):
        if (masked := mask(body)) != body:
            return split_answers(masked, count)
        raise Skip("unreadable_response") from None
    if len(answers) != count:
        raise Skip("unreadable_response")
    return body, answers


def is_failure(answer: bytes) -> bool:
    return bool(_ITEM_ERROR.match(answer))


def is_final(answer: bytes) -> bool:
    """Whether a failed item would have failed alike without the rewrite."""
    try:
        failure = msgspec.json.decode(answer, type=_Failure)
    except msgspec.DecodeError:
        return False
    causes = failure.error.root_cause
    return failure.status in FINAL_STATUSES or (bool(causes) and causes[0].type in _FINAL_CAUSES)


def _header(item: Item) -> Json:
    return codec.load(item.header.strip())


def _sealed(envelope: Envelope, query: str, body: bytes, gzip: bool) -> Request:
    headers = envelope.request.headers.copy()
    for name in ("Content-Encoding", "Accept-Encoding", "Content-MD5", "Content-Digest"):
        headers.popall(name, None)
    if gzip:
        headers["Accept-Encoding"] = "gzip"
    if body and "Content-Type" not in headers:
        # Elasticsearch wants `compatible-with` in both headers or in neither.
        accept = headers.get("Accept", "")
        headers["Content-Type"] = accept if "compatible-with" in accept else "application/json"
    target = f"{envelope.path}?{query}" if query else envelope.path
    return Request(envelope.request.method, target, headers, body)
