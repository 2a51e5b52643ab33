"""HTTP to the cluster. Every failure leaves here as an error that names its cause."""

import json
import os
import random
import ssl
import threading
import time
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import unquote

import msgspec
import urllib3
from urllib3 import exceptions

from ingest.errors import IngestError

TRANSIENT_STATUSES = (408, 429, 502, 503, 504)
_ADVICE = {
    401: "Set SENSEBRIDGE_USERNAME and SENSEBRIDGE_PASSWORD, or SENSEBRIDGE_API_KEY.",
    403: "Check that the account may create, manage and write to the index.",
}


@dataclass(frozen=True, kw_only=True)
class Credentials:
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca_cert: str | None = None
    tls_name: str | None = None
    """The name in the cluster's certificate, where that is not the URL's host."""

    @classmethod
    def from_environment(cls) -> Self:
        names = ("username", "password", "api_key", "ca_cert", "tls_name")
        return cls(**{name: os.environ.get(f"SENSEBRIDGE_{name.upper()}") for name in names})


class ClusterError(IngestError):
    """`status` is None if there was no answer."""

    def __init__(self, message: str, status: int | None, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.kind = status, kind

    @property
    def transient(self) -> bool:
        passing = self.kind == "snapshot_in_progress_exception"
        return passing or self.status is None or self.status in TRANSIENT_STATUSES


def explain(error: Any) -> str:
    """The engine's error object in one line, with its causes."""
    if not isinstance(error, dict):
        return str(error)
    cause = f"; {explain(error['caused_by'])}" if "caused_by" in error else ""
    return f"{error.get('type')}: {str(error.get('reason'))[:400]}{cause}"


class Backoff:
    """The waits between attempts at one piece of work."""

    def __init__(self, patience: float, stopped: threading.Event) -> None:
        self._patience, self._stopped = patience, stopped
        self.failures = 0
        self._since = 0.0

    def wait(self, cause: object) -> None:
        if not self.failures:
            self._since = time.monotonic()
        if time.monotonic() - self._since >= self._patience:
            raise IngestError(
                f"Gave up after retrying for {self._patience:g} s. {cause} "
                "Run the same command again to complete the load."
            )
        longest = min(0.05 * 2 ** min(self.failures, 10), 5)
        self.failures += 1
        # Jitter keeps the senders from all coming back at once.
        if self._stopped.wait(random.uniform(longest / 2, longest)):
            raise IngestError("The load was stopped.")


class Cluster:
    def __init__(
        self, url: str, credentials: Credentials, connections: int, patience: float
    ) -> None:
        try:
            parts = urllib3.util.parse_url(url if "://" in url else f"http://{url}")
        except exceptions.LocationParseError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host:
            # The URL may hold a password, so it is not repeated.
            raise IngestError("The cluster's URL must look like http://localhost:9200.")
        self.url = parts._replace(auth=None, query=None, fragment=None).url.rstrip("/")
        self.patience = patience
        self._reached = False
        self.is_elasticsearch = False
        """Known after the first answer."""
        self.headers = _authorization(credentials, parts.auth)
        self._pool = urllib3.PoolManager(
            maxsize=connections + 1,
            ssl_context=_tls_context(credentials.ca_cert) if parts.scheme == "https" else None,
            server_hostname=credentials.tls_name or None,
            retries=False,
            timeout=urllib3.Timeout(connect=30, read=180),
        )

    def close(self) -> None:
        self._pool.clear()

    def attempt(self, method: str, path: str, body: Any = None) -> Any:
        """One request. A body of bytes is a bulk body, and any other is sent as JSON."""
        bulk = isinstance(body, bytes)
        media_type = "application/x-ndjson" if bulk else "application/json"
        try:
            response = self._pool.request(
                method,
                self.url + path,
                body=body if bulk or body is None else msgspec.json.encode(body),
                headers={**self.headers, "Content-Type": media_type},
            )
        except exceptions.HTTPError as error:
            if isinstance(error, exceptions.SSLError) and "EOF" not in str(error):
                raise IngestError(
                    f"TLS to {self.url} failed: {error}. For a private CA, give its certificate "
                    "with --ca-cert or SENSEBRIDGE_CA_CERT. If the certificate is for another "
                    "host name, give that as SENSEBRIDGE_TLS_NAME."
                ) from error
            raise ClusterError(
                f"No answer from {self.url}: {error.__cause__ or error}. "
                "Check the URL, and that the cluster is running.",
                None,
            ) from error
        self._reached = True
        self.is_elasticsearch = "X-Elastic-Product" in response.headers
        try:
            # A search's answer may hold a document with a lone surrogate, which msgspec refuses.
            answer = msgspec.json.decode(response.data) if bulk else json.loads(response.data)
        except (ValueError, msgspec.DecodeError):
            answer = None
        if response.status < 300 and isinstance(answer, dict):
            return answer
        detail = answer.get("error") if isinstance(answer, dict) else None
        what = explain(detail) if detail else f"{response.reason}, which is not the engine's answer"
        message = f"{method} {self.url}{path.partition('?')[0]} gave {response.status}: {what}."
        raise ClusterError(
            f"{message} {_ADVICE.get(response.status, '')}".strip(),
            response.status,
            detail.get("type", "") if isinstance(detail, dict) else "",
        )

    def request(self, method: str, path: str, body: Any = None, *, unless: str = "") -> Any:
        """Retries while the cluster is busy or away. An error of the type `unless` gives None."""
        backoff = Backoff(self.patience, threading.Event())
        while True:
            try:
                return self.attempt(method, path, body)
            except ClusterError as error:
                if unless and error.kind == unless:
                    return None
                # Before the first answer, silence more likely means a wrong URL than a restart.
                if not error.transient or (error.status is None and not self._reached):
                    raise
                backoff.wait(error)


def _tls_context(ca_cert: str | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_cert or None)
    except OSError as error:
        raise IngestError(f"Cannot use {ca_cert} as a CA: {error}. Give a PEM file.") from error
    # Python 3.13 turns this on, and Elasticsearch's own CAs long lacked the keyUsage it wants.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _authorization(credentials: Credentials, in_url: str | None) -> dict[str, str]:
    if credentials.api_key and not in_url:
        key = credentials.api_key.strip()
        if not (key.isascii() and key.isprintable()):
            raise IngestError("The API key must be one line of ASCII: the key's encoded form.")
        return {"Authorization": f"ApiKey {key}"}
    if credentials.password and not (credentials.username or in_url):
        raise IngestError("A password is set with no user name. Set SENSEBRIDGE_USERNAME too.")
    user, _, password = (unquote(in_url or "") or credentials.username or "").partition(":")
    if not user:
        return {}
    pair = f"{user}:{password or credentials.password or ''}"
    return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
