"""Bodies to and from bytes: JSON that survives the round trip, and bounded decompression."""

import json
import zlib
from typing import Any, Self

import msgspec

from bridge.protocol.messages import Json, Reason, Skip

MAX_DEPTH = 100


class Number(float):
    """A float that keeps its spelling: to a keyword field, `1.10` is not `1.1`."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


def _unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("the engine refuses a repeated key")
    return members


def _no_constant(name: str) -> None:
    raise ValueError(f"the engine refuses {name}")


_decoder = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_float=Number, parse_constant=_no_constant
)
_encoder = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(number.text))


def load(data: bytes) -> Json:
    """A JSON object from a client. An empty body is an empty object."""
    try:
        value = _decoder.decode(data.decode()) if data else {}
    except RecursionError:
        raise Skip("request_too_deep") from None
    except ValueError:
        raise Skip("unreadable_request") from None
    if not isinstance(value, dict):
        raise Skip("unreadable_request")
    if data.count(b"{") + data.count(b"[") > MAX_DEPTH and _is_too_deep(value):
        raise Skip("request_too_deep")
    if b"\\u" in data:
        dump(value)  # a lone surrogate can be read, but not written again
    return value


def dump(value: Any) -> bytes:
    try:
        return _encoder.encode(value)
    except UnicodeEncodeError:
        raise Skip("unreadable_request") from None


def _is_too_deep(value: Json) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for group in children for child in group if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def decompress(data: bytes, encoding: str, limit: int, too_large: Reason) -> bytes:
    """Undo a `Content-Encoding`, never holding more than `limit` bytes of the result."""
    encoding = encoding.strip().lower()
    if encoding in ("gzip", "x-gzip", "deflate") and data:
        header = zlib.MAX_WBITS if encoding == "deflate" else 16 + zlib.MAX_WBITS
        stream = zlib.decompressobj(header)
        try:
            data = stream.decompress(data, limit + 1)
        except zlib.error:
            raise Skip("unsupported_format") from None
        if len(data) <= limit and (not stream.eof or stream.unused_data):
            raise Skip("unsupported_format")
    elif encoding not in ("", "identity"):
        raise Skip("unsupported_format")
    if len(data) > limit:
        raise Skip(too_large)
    return data


def accepts_gzip(accept_encoding: str) -> bool:
    for choice in accept_encoding.lower().replace(" ", "").split(","):
        name, _, quality = choice.partition(";q=")
        if name == "gzip":
            return not quality or bool(quality.strip("0."))
    return False


def gzip(data: bytes) -> bytes:
    return zlib.compress(data, level=1, wbits=16 + zlib.MAX_WBITS)
