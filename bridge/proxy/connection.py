"""Accept a URL with unescaped bytes, as in `curl 'host/films/_search?q=电影'`.

The engine takes such a URL and reads each byte as a Latin-1 character, where aiohttp's parser
answers 400. Escaping those characters first gives the same answer as the engine's.
"""

import asyncio
import re
from urllib.parse import quote

from aiohttp import web

_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")


class Connection(asyncio.Protocol):
    def __init__(self, handler: asyncio.Protocol) -> None:
        self.between_requests = True
        self._handler = handler

    def data_received(self, data: bytes) -> None:
        if self.between_requests:
            self.between_requests = False
            end = data.find(b"\n")
            if end > 0 and not data[:end].isascii() and data.endswith(b" HTTP/1.1\r", 0, end):
                data = _HIGH_BYTES.sub(_escaped, data[:end]) + data[end:]
        self._handler.data_received(data)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._handler.connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._handler.connection_lost(exc)

    def pause_writing(self) -> None:
        self._handler.pause_writing()

    def resume_writing(self) -> None:
        self._handler.resume_writing()


def note_answered(request: web.Request) -> None:
    protocol = request.transport.get_protocol() if request.transport else None
    if isinstance(protocol, Connection):
        protocol.between_requests = request.content.at_eof()


def _escaped(found: re.Match[bytes]) -> bytes:
    return quote(found[0].decode("latin-1")).encode()
