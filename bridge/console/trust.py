"""Keep other sites out of the API, and pass the caller's credentials, and no others, upstream."""

from multidict import CIMultiDict, MultiMapping

from bridge.errors import SensebridgeError
from bridge.protocol.messages import Response
from bridge.protocol.refusals import member, parse

PROOF_HEADER = "X-Sensebridge-Console"

SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

# These describe the call to the console, not the request that it makes for the caller.
_OWN_HEADERS = ("accept", "content-", "if-", "origin", "referer", "sec-", "x-sensebridge")


class Refusal(SensebridgeError):
    """A call that the API will not serve. The page picks its wording by `code`."""

    def __init__(self, status: int, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.line = status, code, line


def check_allowed(response: Response) -> None:
    # The cluster's challenge is not passed on. A browser would remember the password, and then
    # attach it to requests that other sites make to the proxy.
    if response.status == 401:
        raise Refusal(401, "unauthorized", "The cluster asks for credentials.")
    if response.status == 403 and response.body and not member(parse(response), "error", "reason"):
        raise Refusal(403, "gateway", "A gateway before the cluster refused the request.")


def check_origin(headers: MultiMapping[str]) -> None:
    """Another site cannot add a header without a CORS preflight, and none is ever granted.

    `Sec-Fetch-Site` still holds where a gateway in front answers preflights for everyone.
    """
    if headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise Refusal(403, "cross_site", "Only the console's own page may call its API.")
    if PROOF_HEADER not in headers:
        raise Refusal(403, "cross_site", f"Add the header `{PROOF_HEADER}: 1` to call this API.")


def upstream_headers(headers: MultiMapping[str]) -> CIMultiDict[str]:
    """Credentials take many forms (a password, a cookie, a gateway's header), so the rest stay."""
    return CIMultiDict(
        (name, value)
        for name, value in headers.items()
        if not name.lower().startswith(_OWN_HEADERS)
    )
