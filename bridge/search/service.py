"""Ask an outside rerank service that speaks Cohere's, Jina's or Text Embeddings Inference's API."""

import asyncio
import math
import os
import time
from collections.abc import Sequence

import aiohttp
import msgspec

from bridge.config import Service
from bridge.errors import SensebridgeError
from bridge.protocol.messages import Json
from bridge.search.connections import read_up_to
from bridge.search.outcome import FallbackError

TEI_BATCH = 32
"""Its default `--max-client-batch-size`. The other two take more than a window."""
MAX_ANSWER_BYTES = 4 * 1024 * 1024
MAX_REMEMBERED = 1024
MAX_FAILURES, REST_SECONDS = 5, 2.0
_SUREST = 1e-5


class _Result(msgspec.Struct):
    index: int
    relevance_score: float


class _Answer(msgspec.Struct):
    results: list[_Result]


class _TeiResult(_Result, rename={"relevance_score": "score"}):
    relevance_score: float


def key_of(service: Service) -> str:
    if not (variable := service.key_variable):
        return ""
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise SensebridgeError(f"Set {variable} to the key of the rerank service at {service.url}.")
    return key


class ServiceClient:
    def __init__(self, service: Service, session: aiohttp.ClientSession) -> None:
        self._service, self._session = service, session
        self._remembered: dict[tuple[str, ...], list[float]] = {}
        self._failures, self._rests_until = 0, 0.0

    async def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        """Raises `FallbackError`. Answers are remembered, so the next page costs no second call."""
        if known := self._remembered.get(asked := (query, *texts)):
            return known
        if time.monotonic() < self._rests_until:
            raise FallbackError("service_failed", "it is left alone after several failures")
        try:
            scores = await self._scores(query, texts)
        except FallbackError:
            self._failures += 1
            if self._failures >= MAX_FAILURES:
                self._rests_until = time.monotonic() + REST_SECONDS
            raise
        self._failures = 0
        if len(self._remembered) >= MAX_REMEMBERED:
            self._remembered.clear()
        are_chances = all(0 <= score <= 1 for score in scores)
        logits = self._remembered[asked] = list(map(_logit, scores)) if are_chances else scores
        return logits

    async def _scores(self, query: str, texts: Sequence[str]) -> list[float]:
        size = TEI_BATCH if self._service.api == "tei" else len(texts)
        scores = []
        try:
            async with asyncio.timeout(self._service.timeout):
                for start in range(0, len(texts), size):
                    scores += await self._batch(query, texts[start : start + size])
        except TimeoutError:
            raise FallbackError("service_timeout", f"{self._service.timeout} s passed") from None
        except (aiohttp.ClientError, OSError) as error:
            raise FallbackError("service_failed", type(error).__name__) from None
        return scores

    async def _batch(self, query: str, texts: Sequence[str]) -> list[float]:
        service, key = self._service, key_of(self._service)
        body: Json = {"query": query, "texts": texts, "truncate": True}
        if service.api != "tei":
            body = {"query": query, "documents": texts, "top_n": len(texts)}
            body |= {"model": service.model} if service.model else {}
            body |= {"return_documents": False} if service.api == "jina" else {}
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        post = self._session.post(service.url, json=body, headers=headers, allow_redirects=False)
        async with post as response:
            if response.status != 200:  # its message may quote the query, so that is not logged
                raise FallbackError("service_failed", f"it answered {response.status}")
            answer = await read_up_to(response.content, MAX_ANSWER_BYTES)
        try:
            results: Sequence[_Result] = (
                msgspec.json.decode(answer, type=list[_TeiResult])
                if service.api == "tei"
                else msgspec.json.decode(answer, type=_Answer).results
            )
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise FallbackError("service_malformed", str(error)) from None
        results = sorted(results, key=lambda result: result.index)
        if [result.index for result in results] != list(range(len(texts))):
            raise FallbackError("service_malformed", "it did not score each document once")
        return [result.relevance_score for result in results]


def _logit(chance: float) -> float:
    return math.log((chance + _SUREST) / (1 - chance + _SUREST))
