"""From an HTTP request to its flows, and from their endings to the response."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from bridge.config import Settings
from bridge.protocol import route
from bridge.protocol.batch import Batch, open_batch, with_status
from bridge.protocol.envelope import open_envelope
from bridge.protocol.messages import Request, Response, Skip
from bridge.search import flow
from bridge.search.driver import HEAVY_REQUEST_BYTES, Driver
from bridge.search.engine import Engine
from bridge.search.fetching import HitSizes
from bridge.search.load import Load
from bridge.search.options import Options, check_names, read_options
from bridge.search.outcome import Outcome, Result
from bridge.search.rerankers import Rerankers
from bridge.search.rescorers import Rescorers, make_rescorers
from bridge.search.shadow import Sampler
from bridge.search.steps import Ending, Failure, Flow, Forward, Page, Refused
from bridge.search.templates import rendered
from bridge.search.transport import Transport, UpstreamError

log = logging.getLogger(__name__)


class Searcher:
    """`settings` and `rescorers` may be replaced together at any time."""

    def __init__(
        self, settings: Settings, transport: Transport, rescorers: Rescorers | None = None
    ) -> None:
        self.settings = settings
        self.transport = transport
        self.rescorers = make_rescorers(settings) if rescorers is None else rescorers
        self.load = Load(settings.max_backlog)
        self.rerankers = Rerankers(self.load)
        self.engine = Engine(transport)
        self._sizes = HitSizes()
        self._sampler = Sampler(self.load)

    async def search(
        self,
        request: Request,
        options: Options | None = None,
        *,
        buffer: int | None = None,
        background: bool = False,
    ) -> Outcome:
        """Answer a search as the proxy would. Raises `UpstreamError` if the cluster does not.

        Without `options`, they are read from the request's `X-Sensebridge-*` headers. `buffer` is
        for a caller that only passes the answer on: one that the cluster gives to the client's own
        request then stays compressed, and goes on in `rest` past that many bytes. A search in the
        `background` is ranked as heavy work is, and so leaves other clients most of the worker.
        """
        is_template = route.other_search(request.method, request.path) == "template"
        try:
            driver = await self._open(request, options, keep_hits=buffer is None)
            driver.is_background = background
            endings = await driver.run()
        except Skip as skip:
            return await self._forward(request, [Forward(Result(skip.reason))], buffer)
        except UpstreamError:
            raise
        except Exception:
            log.exception("rescoring failed")
            return await self._forward(request, [Forward(Result("internal_error"))], buffer)

        if refused := next((ending for ending in endings if isinstance(ending, Refused)), None):
            # A role or a gateway may allow a template or a GET, and not the search made of it.
            response = _said(refused.failure)
            if response.status != 403 or (request.body and not is_template):
                return Outcome(response, [refused.result])
            return await self._forward(request, [Forward(refused.result)], buffer)
        if len(pages := [ending for ending in endings if isinstance(ending, Page)]) == len(endings):
            response = driver.response(pages)
            is_one = is_template and driver.batch.envelope.path.endswith("/_search")
            if is_one and await self.engine.is_opensearch(request.headers):
                response = replace(response, body=with_status(response.body))
            outcome = Outcome(response, [page.result for page in pages])
        else:
            outcome = await self._forward(request, endings, buffer)
        flows = {
            at: e.measure
            for at, e in enumerate(endings)
            if not isinstance(e, Refused) and e.measure
        }
        if flows and outcome.response.status == 200:
            return replace(outcome, measure=partial(self._measure, driver.batch, flows))
        return outcome

    async def _open(self, request: Request, options: Options | None, keep_hits: bool) -> Driver:
        settings, rescorers = self.settings, self.rescorers
        options = read_options(request.headers) if options is None else options
        other = route.other_search(request.method, request.path)
        if other != "template" and not route.endpoint(request.method, request.path, typed=True):
            raise Skip(other or "unreadable_request")
        if options.mode == "off":
            raise Skip("off")
        envelope = open_envelope(request, settings.max_request_bytes)
        shed = self.load.sheds()
        if other:
            # Rendering is a request of its own, which is not made for a search that stays as it is.
            check_names(settings, route.indices(envelope.path.rpartition("/template")[0], {}))
            if shed or len(envelope.content) > 4 * HEAVY_REQUEST_BYTES:
                raise Skip("overloaded" if shed else "request_too_large")
            envelope = await rendered(envelope, self.transport, settings.max_request_bytes)
        batch = open_batch(envelope)
        context = flow.Shared(
            settings, rescorers, self.rerankers, self._sizes, self.engine, options, shed, keep_hits
        )
        flows = {
            at: flow.search(partial(batch.read, at), size > HEAVY_REQUEST_BYTES, context)
            for at, size in enumerate(batch.sizes)
        }
        return Driver(batch, flows, self.transport, self.load, settings)

    async def _forward(
        self, request: Request, endings: Sequence[Ending], buffer: int | None
    ) -> Outcome:
        """Send the client's own request."""
        if buffer is None:
            request = replace(request, headers=request.headers.copy())
            request.headers.popall("Accept-Encoding", None)
        forwards = [ending for ending in endings if isinstance(ending, Forward)]
        started = time.perf_counter()
        results = [(e if isinstance(e, Forward) else forwards[0]).result for e in endings]
        if not (fault := next((f.after for f in forwards if f.after and f.after.is_whole), None)):
            response = await self.transport.send(request, limit=buffer)
        elif again := await self.transport.resend(request, limit=buffer):
            response = again
        else:
            return Outcome(_said(fault), results)
        results[0].seconds.add("fetch", time.perf_counter() - started)
        return Outcome(response, results, is_forwarded=True)

    async def _measure(self, batch: Batch, flows: Mapping[int, Flow]) -> Sequence[Result]:
        if not self._sampler.takes(self.settings.shadow_sample):
            return ()
        with self._sampler.measuring():
            endings = await Driver(batch, flows, self.transport, self.load, self.settings).run()
        return [ending.result for ending in endings]


def _said(failure: Failure) -> Response:
    """The cluster's refusal of a whole request."""
    if isinstance(failure.cause, UpstreamError):
        raise failure.cause
    assert isinstance(failure.cause, Response)
    return failure.cause
