"""Cohere's and Jina's rerank API, for callers who hold their own documents."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, get_args

import msgspec
from aiohttp import web
from msgspec import Meta, Struct, structs

from bridge.config import MAX_WINDOW, MIB, Profile
from bridge.protocol import codec
from bridge.protocol.messages import Json, Skip
from bridge.proxy.metrics import Metrics
from bridge.ranking import Mode, Ranking, supports
from bridge.ranking.blend import weights_for
from bridge.ranking.deep import Shortlist, fuse
from bridge.ranking.documents import as_hit, chances
from bridge.ranking.results import MAX_QUERY_CHARS
from bridge.search import Searcher
from bridge.search.connections import read_up_to
from bridge.search.fetching import HEAVY_BYTES
from bridge.search.ordering import HEAVY_QUERY_CHARS, HEAVY_WINDOW
from bridge.search.outcome import Fallback, FallbackError
from bridge.search.rerankers import is_loaded, models_of

MAX_DOCUMENTS = MAX_WINDOW
MAX_BYTES = 16 * MIB
_OVERLOADED = "The worker is overloaded. Try again shortly."


class _Request(Struct):
    """Other keys of those APIs, such as `max_tokens_per_doc`, are taken and have no effect."""

    query: Annotated[str, Meta(min_length=1, max_length=MAX_QUERY_CHARS)]
    documents: Annotated[list[str | dict[str, Any]], Meta(max_length=MAX_DOCUMENTS)]
    model: str | None = None
    top_n: Annotated[int, Meta(ge=1)] | None = None
    return_documents: bool | None = None
    rank_fields: Annotated[list[str], Meta(max_length=64)] | None = None


class _RefusalError(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


def fallback_mark(fallback: Fallback | None) -> dict[str, str]:
    return {"X-Sensebridge-Fallback": f"blend; reason={fallback}"} if fallback else {}


@dataclass(frozen=True)
class Rerank:
    searcher: Searcher
    metrics: Metrics

    async def handle(self, incoming: web.Request) -> web.Response:
        started = time.perf_counter()
        try:
            status, (answer, headers) = 200, await self._answer(await self._read(incoming))
        except _RefusalError as refusal:
            # Cohere's clients read `message`, and Jina's `detail`.
            status, answer = refusal.status, dict.fromkeys(("message", "detail"), refusal.message)
            headers = {"Retry-After": "1"} if status == 429 else {}
        self.metrics.count("requests", f"{status // 100}xx")
        self.metrics.observe("request_seconds", "rerank", time.perf_counter() - started)
        body = msgspec.json.encode(answer)
        return web.Response(
            status=status, body=body, headers=headers, content_type="application/json"
        )

    async def _read(self, incoming: web.Request) -> _Request:
        too_large = _RefusalError(413, f"The request is over {MAX_BYTES // MIB} MiB. Send less.")
        if (incoming.content_length or 0) > MAX_BYTES:
            raise too_large
        if self.searcher.load.sheds():
            raise _RefusalError(429, _OVERLOADED)
        body = await read_up_to(incoming.content, MAX_BYTES)
        encoding = incoming.headers.get("Content-Encoding", "")

        def decode() -> _Request:
            plain = codec.decompress(body, encoding, MAX_BYTES, "request_too_large")
            return msgspec.json.decode(plain, type=_Request)

        try:
            return await self.searcher.load.aside_if(
                bool(encoding) or len(body) > HEAVY_BYTES, decode
            )
        except Skip as skip:
            unreadable = _RefusalError(415, "Send the body as it is, or with gzip.")
            raise too_large if skip.reason == "request_too_large" else unreadable from None
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise _RefusalError(400, f"The request is not valid: {error}.") from None

    async def _answer(self, request: _Request) -> tuple[Json, dict[str, str]]:
        # A caller needs no key here, so it must not be able to spend an outside service's.
        profile = structs.replace(self.searcher.settings.profile_for("*"), reranker=None)
        mode = self._mode(request.model, profile)
        texts = [
            _text(at, found, request.rank_fields) for at, found in enumerate(request.documents)
        ]
        if supports(request.query):
            order, scores, fallback = await self._rank(request.query, texts, mode, profile)
            headers = {"X-Sensebridge": "rescored"} | fallback_mark(fallback)
        else:  # as for a search, a query that cannot be ranked must not fail its caller
            order, scores, fallback = list(range(len(texts))), [0.5] * len(texts), None
            headers = {"X-Sensebridge": "skipped; reason=unsupported_query"}
        results = [
            {"index": at, "relevance_score": scores[at]}
            | ({"document": _document(request, at, texts)} if request.return_documents else {})
            for at in order[: request.top_n]
        ]
        used = "blend" if fallback else mode
        return {"id": secrets.token_hex(16), "model": used, "results": results}, headers

    async def _rank(
        self, query: str, texts: Sequence[str], mode: Mode, profile: Profile
    ) -> tuple[list[int], list[float], Fallback | None]:
        searcher = self.searcher
        rescorer, settings = searcher.rescorers[profile.synonyms], searcher.settings

        def blend() -> tuple[Ranking, Shortlist | None]:
            question, hits = rescorer.parse(query, mode), list(map(as_hit, texts))
            return rescorer.shortlist(question, hits, profile.weights, profile.deep_tokens)

        is_heavy = len(texts) > HEAVY_WINDOW or len(query) > HEAVY_QUERY_CHARS or mode == "paper"
        try:
            ranking, shortlist = await searcher.load.run(blend, heavy=is_heavy, optional=True)
        except Skip:
            raise _RefusalError(429, _OVERLOADED) from None
        model, fallback = None, None
        try:
            if shortlist:
                model = await searcher.rerankers.score(shortlist, profile, settings)
                ranking = fuse(shortlist, model)
        except FallbackError as error:
            fallback = error.reason
            self.metrics.count("fallbacks", fallback, profile.index)
        weights = weights_for(ranking.language, profile.weights, mode)
        return ranking.order, chances(ranking, weights, model), fallback

    def _mode(self, named: str | None, profile: Profile) -> Mode:
        settings = self.searcher.settings
        modes: list[Mode] = list(get_args(Mode))
        if not is_loaded(models_of(profile), settings):
            modes.remove("deep")
        usual = profile.mode or settings.mode
        for mode in modes:
            if mode == (named or (usual if usual in modes else "blend")):
                return mode
        advice = " Start the proxy with `--mode deep`." if named == "deep" else ""
        raise _RefusalError(
            400, f"`model` is {named!r:.80}, and this proxy has {', '.join(modes)}.{advice}"
        )


def _text(at: int, document: str | Json, fields: Sequence[str] | None) -> str:
    """An object's first field comes out as its title."""
    if isinstance(document, str):
        return document
    if not (names := [name for name in fields or ("title", "text") if name in document]):
        wanted = "`rank_fields`" if fields else "`text`, and `rank_fields` names no other"
        raise _RefusalError(400, f"documents[{at}] has no {wanted}.")
    values = (document[name] for name in names if document[name] is not None)
    return "\n".join(v if isinstance(v, str) else msgspec.json.encode(v).decode() for v in values)


def _document(request: _Request, at: int, texts: Sequence[str]) -> Json:
    document = request.documents[at]
    return {"text": texts[at]} | (document if isinstance(document, dict) else {})
