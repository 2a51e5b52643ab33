"""The step that makes mode `deep` of the blend, by a model in the process or a service outside."""

import logging
from dataclasses import replace
from functools import partial

import aiohttp

from bridge.config import DEFAULT_PROFILE, Profile, Service, Settings
from bridge.languages import LANGUAGES
from bridge.protocol.messages import Skip
from bridge.ranking import Models
from bridge.ranking.deep import ModelScores, Shortlist, fuse
from bridge.search.load import Load
from bridge.search.outcome import FallbackError, Result
from bridge.search.service import ServiceClient, key_of
from bridge.search.steps import Steps, Wait

log = logging.getLogger(__name__)

BYTES_PER_TOKEN = 4
"""Near enough in both languages, for a service whose tokenizer is unknown."""


def models_of(profile: Profile) -> Models:
    return Models(profile.cross_encoders, profile.sentence_encoders, profile.deep_tokens)


def wanted_models(settings: Settings) -> list[Models]:
    """Those that the settings ask for. No request can start any other."""
    has_default = not any(profile.index == "*" for profile in settings.profiles)
    return [
        models_of(profile)
        for profile in (*settings.profiles, *[DEFAULT_PROFILE] * has_default)
        if not profile.reranker
        and ((profile.mode or settings.mode) == "deep" or profile.cross_encoders)
    ]


def prepare_rerankers(settings: Settings) -> None:
    """Load the models and check the keys, so that no search is the first to find a fault."""
    for profile in settings.profiles:
        models_of(profile)
        if profile.reranker:
            key_of(profile.reranker)
    for models in wanted_models(settings):
        models.load()


def is_loaded(models: Models, settings: Settings) -> bool:
    wanted = wanted_models(settings)
    return all(
        not any(names := models.names(language)) or names in [w.names(language) for w in wanted]
        for language in LANGUAGES
    )


class Rerankers:
    def __init__(self, load: Load) -> None:
        self._load = load
        self._session: aiohttp.ClientSession | None = None
        self._clients: dict[Service, ServiceClient] = {}

    def deepened(self, result: Result, profile: Profile, settings: Settings) -> Steps[Result]:
        if result.skipped or not (shortlist := result.shortlist):
            return result
        try:
            with result.seconds.timing("model"):
                scores = yield Wait(partial(self.score, shortlist, profile, settings))
        except FallbackError as error:
            return replace(result, fallback=error.reason)
        return replace(result, ranking=fuse(shortlist, scores))

    async def score(
        self, shortlist: Shortlist, profile: Profile, settings: Settings
    ) -> ModelScores:
        """Raises `FallbackError`, and has logged it."""
        try:
            if profile.reranker:
                return await self._ask(profile.reranker, shortlist)
            if not is_loaded(models := models_of(profile), settings):
                raise FallbackError("no_model", "no model is loaded; use `serve --mode deep`")
            return await self._load.run_model(partial(models.score, shortlist))
        except FallbackError as error:
            problem = error
        except Skip:
            problem = FallbackError("overloaded", "the model's queue is full")
        except Exception:
            log.exception("the model failed")
            problem = FallbackError("internal_error", "see the error above")
        about = {"reason": problem.reason, "problem": problem.cause}
        log.warning("mode deep fell back to the blend", extra=about)
        raise problem

    async def _ask(self, service: Service, shortlist: Shortlist) -> ModelScores:
        self._session = self._session or aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        if service not in self._clients:
            self._clients[service] = ServiceClient(service, self._session)
        question = shortlist.question
        texts = shortlist.within_budget(lambda t: len((question + t).encode()) // BYTES_PER_TOKEN)
        # Some services refuse an empty document.
        asked = [text or "-" for text in texts]
        return ModelScores(await self._clients[service].logits(question, asked))

    async def close(self) -> None:
        if self._session:
            await self._session.close()
        self._session, self._clients = None, {}
