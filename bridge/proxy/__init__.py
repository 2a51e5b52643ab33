"""HTTP in and out.

`server` binds the port, loads the models and keeps the workers alive. Each `worker` serves the
`app`, which sends searches through `bridge.search` and hands everything else to `relay`.
"""

from bridge.proxy.server import serve

__all__ = ["serve"]
