"""Which headers cross the proxy, in each direction."""

import re

from multidict import CIMultiDict, MultiMapping

from bridge.protocol.envelope import is_signed
from bridge.protocol.messages import Request

# Well above the engine's defaults (4 KB lines, 16 KB of headers), so that the engine decides.
MAX_HEADER_BYTES = 256 * 1024
MAX_HEADERS = 1024

_HOP_BY_HOP = (
    "Connection",
    "Keep-Alive",
    "Proxy-Authenticate",
    "Proxy-Authorization",
    "Proxy-Connection",
    "TE",
    "Trailer",
    "Transfer-Encoding",
    "Upgrade",
    "Expect",
)
_VENDOR_TYPE = re.compile(r"application/vnd\.elasticsearch\+([\w-]+)\s*;\s*compatible-with=\d+")


def for_cluster(request: Request, *, streamed: bool, elastic_compat: bool) -> CIMultiDict[str]:
    headers = _end_to_end(request.headers)
    if not streamed:
        headers.popall("Content-Length", None)
    if not is_signed(request.headers, request.target):
        headers.popall("Host", None)
    if elastic_compat:
        for name in ("Content-Type", "Accept"):
            if name in headers:
                headers[name] = _VENDOR_TYPE.sub(r"application/\1", headers[name])
    return headers


def for_client(upstream: MultiMapping[str], elastic_compat: bool) -> CIMultiDict[str]:
    headers = _end_to_end(upstream)
    if elastic_compat:
        headers.setdefault("X-Elastic-Product", "Elasticsearch")
    return headers


def _end_to_end(given: MultiMapping[str]) -> CIMultiDict[str]:
    headers = CIMultiDict(given)
    named = [name.strip() for name in given.get("Connection", "").split(",")]
    for name in (*_HOP_BY_HOP, *named):
        headers.popall(name, None)
    if "".join(headers.values()).isascii():
        return headers
    return CIMultiDict((name, _writable(value)) for name, value in headers.items())


def _writable(value: str) -> str:
    """aiohttp drops bytes that are not UTF-8, which could turn one user's name into another's."""
    raw = value.encode(errors="surrogateescape")
    return value if raw.decode(errors="replace") == value else raw.decode("latin-1")
