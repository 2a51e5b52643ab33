"""Serve the page's files from memory. Each has its own route, so no URL is ever read as a path."""

import hashlib
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from bridge.console.trust import SAFETY_HEADERS

STATIC = Path(__file__).parent / "static"

# Not `mimetypes`: it reads the host's tables, and a browser refuses a module of the wrong type.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


def asset_routes(prefix: str) -> list[web.RouteDef]:
    async def add_slash(_: web.Request) -> web.Response:
        # Relative, like every URL in the page, so that it also works under a gateway's own path.
        raise web.HTTPFound(prefix.rpartition("/")[2] + "/")

    routes = [web.get(prefix, add_slash), web.get(f"{prefix}/", _serve(STATIC / "index.html"))]
    for file in sorted(STATIC.rglob("*")):
        if file.suffix in _TYPES and file.suffix != ".html":
            routes.append(
                web.get(f"{prefix}/static/{file.relative_to(STATIC).as_posix()}", _serve(file))
            )
    return routes


def _serve(file: Path) -> Handler:
    body = file.read_bytes()
    tag = f'"{hashlib.blake2b(body, digest_size=12).hexdigest()}"'
    headers = {**SAFETY_HEADERS, "ETag": tag, "Cache-Control": "no-cache"}

    async def handler(request: web.Request) -> web.Response:
        if request.headers.get("If-None-Match") == tag:
            return web.Response(status=304, headers=headers)
        return web.Response(
            body=body, content_type=_TYPES[file.suffix], charset="utf-8", headers=headers
        )

    return handler
