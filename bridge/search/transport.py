"""What the flow needs from the network."""

from collections.abc import Callable
from typing import Protocol

from bridge.errors import SensebridgeError
from bridge.protocol.messages import Request, Response


class UpstreamError(SensebridgeError):
    """The cluster gave no complete answer."""

    def __init__(self, message: str, *, timed_out: bool = False, reached: bool = True) -> None:
        super().__init__(message)
        self.timed_out = timed_out
        self.reached = reached
        """False if no connection was made, so that the cluster cannot have seen the request."""


class Transport(Protocol):
    async def send(
        self, request: Request, *, limit: int | None = None, sent: Callable[[], None] | None = None
    ) -> Response:
        """The whole answer, whatever its status. Raises `UpstreamError` if there is none.

        A body over `limit` bytes raises `Skip`. `sent` may be called once the request is on the
        wire, to use the time until the answer.
        """
        ...
