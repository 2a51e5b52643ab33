"""Send a collection's queries through the proxy's own search flow."""

import asyncio
import contextlib
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import threadpoolctl
from rich.progress import track

from bridge.config import Profile, Settings, load_settings
from bridge.errors import SensebridgeError
from bridge.evaluation.baselines import BASELINES
from bridge.evaluation.collection import Collection
from bridge.evaluation.fitting import Example
from bridge.evaluation.report import Run
from bridge.evaluation.searching import Identified, found_ids, search_whole
from bridge.evaluation.testbed import Testbed
from bridge.local.cache import console
from bridge.protocol.fields import Fields
from bridge.protocol.messages import Reason
from bridge.ranking import DEFAULT_WEIGHTS, SIGNALS, Hit, Mode, Weights
from bridge.ranking.blend import weights_for
from bridge.search import Options, Outcome, Searcher, Upstream, UpstreamError
from bridge.search.advice import advice_for
from bridge.search.rerankers import prepare_rerankers

_ENGINE_ORDER = {
    language: {name: float(name == "engine") for name in SIGNALS} for language in DEFAULT_WEIGHTS
}
MODES: Mapping[str, Options] = {
    "off": Options(mode="off"),
    "blend": Options(mode="blend"),
    "deep": Options(mode="deep"),
    "paper": Options(mode="paper"),
    "widened": Options(mode="blend", widen="always", weights=_ENGINE_ORDER),
    "widened-blend": Options(mode="blend", widen="always"),
    "widened-paper": Options(mode="paper", widen="always"),
    # The baselines re-sort the titles that the flow reads.
    **dict.fromkeys(BASELINES, Options(mode="blend", weights=_ENGINE_ORDER)),
}


def settings_for(testbed: Testbed, config: Path | None = None) -> Settings:
    """The user's profiles, with nothing that would keep a search from being rescored."""
    ca = os.environ.get("SENSEBRIDGE_CA_CERT") or None
    name = os.environ.get("SENSEBRIDGE_TLS_NAME") or None
    tls: dict[str, Any] = {"upstream_ca": ca, "upstream_tls_name": name}
    return load_settings(config, upstream=testbed.url, indices="*", max_backlog=1e9, **tls)


def run_mode(mode: str, collection: Collection, testbed: Testbed, settings: Settings) -> Run:
    run = Run()

    def record(query: str, outcome: Outcome, ids: list[str]) -> None:
        if outcome.skipped and mode != "off":
            run.skipped[outcome.skipped] += 1
        elif mode in BASELINES:
            text, hits = collection.queries[query], outcome.result.hits
            scores = {
                id: BASELINES[mode](text, hit.title) for id, hit in zip(ids, hits, strict=False)
            }
            ids = sorted(ids, key=lambda id: -scores.get(id, -1))
        run.documents[query] = list(dict.fromkeys(ids))

    run.fields = asyncio.run(_search_all(mode, collection, testbed, settings, record))
    return run


class Judged(NamedTuple):
    """A rescored window with its grades."""

    question: str
    hits: Sequence[Hit]
    example: Example


def tuned_mode(settings: Settings, index: str, given: str | None = None) -> Mode:
    mode = given or settings.profile_for(index).mode or settings.mode
    return "deep" if mode == "deep" else "blend"


def every_signal(weights: Weights | None = None, mode: Mode = "blend") -> Weights:
    """The same order, but no signal is left out for having the weight 0."""
    return {
        language: {name: w or 1e-9 for name, w in weights_for(language, weights, mode).items()}
        for language in DEFAULT_WEIGHTS
    }


def judged_windows(
    collection: Collection, testbed: Testbed, settings: Settings, mode: Mode = "blend"
) -> list[Judged]:
    found, weights = [], every_signal(settings.profile_for(testbed.index).weights, mode)

    def record(query: str, outcome: Outcome, _: Sequence[str]) -> None:
        result, grades = outcome.result, collection.grades[query]
        if result.ranking and not result.skipped:
            ids = [msgspec.json.decode(raw, type=Identified).id for raw in result.raw_hits]
            window = [grades.get(id, 0) for id in ids]
            example = Example.of(result.ranking, window, list(grades.values()))
            found.append(Judged(result.question, result.hits, example))

    asyncio.run(_search_all(mode, collection, testbed, settings, record, weights))
    return found


async def _search_all(
    mode: str,
    collection: Collection,
    testbed: Testbed,
    settings: Settings,
    record: Callable[[str, Outcome, list[str]], None],
    weights: Weights | None = None,
) -> Fields | None:
    """Returns the fields that were most often read."""
    any_judged = any_title = False
    fields: Counter[Fields] = Counter()
    skipped: Counter[Reason | None] = Counter()
    profile = settings.profile_for(testbed.index)
    threadpoolctl.threadpool_limits(1)  # on matrices this small, more threads only wait
    if mode == "deep":  # with that profile's models, whatever its mode
        own = msgspec.structs.replace(profile, index="*", mode="deep")
        prepare_rerankers(msgspec.structs.replace(settings, profiles=(own,)))
        settings = msgspec.structs.replace(settings, profiles=(*settings.profiles, own))
    async with Upstream(settings) as upstream, contextlib.AsyncExitStack() as stack:
        searcher = Searcher(settings, upstream)
        stack.push_async_callback(searcher.rerankers.close)
        quiet = not console.is_terminal
        for query in track(
            collection.queries, mode, console=console, transient=True, disable=quiet
        ):
            options = msgspec.structs.replace(MODES[mode], weights=weights or MODES[mode].weights)
            try:
                request = partial(testbed.request, collection, query)
                outcome = await search_whole(searcher, request, options, profile)
            except UpstreamError as error:
                raise SensebridgeError(f"No answer from {testbed.url}: {error}") from error
            if outcome.fallback:
                raise SensebridgeError(
                    f"Mode `deep` fell back to the blend ({outcome.fallback}), so its figures "
                    "would be wrong. Check the profile's `reranker`."
                )
            ids = found_ids(outcome, collection.queries[query])
            any_judged = any_judged or not collection.grades[query].keys().isdisjoint(ids)
            any_title = any_title or any(hit.title for hit in outcome.result.hits)
            skipped[outcome.skipped] += 1
            fields.update(filter(None, [outcome.result.fields]))
            record(query, outcome, ids)
    if not any_judged:
        raise SensebridgeError(
            f"No search of {testbed.index} found a judged document. Check that the judgements' ids "
            "are the index's `_id`s, and that the --template searches fields that it has."
        )
    if mode != "off":
        _check_rescored(skipped, any_title, profile)
    return max(fields, key=fields.__getitem__, default=None)


def _check_rescored(skipped: Counter[Reason | None], any_title: bool, profile: Profile) -> None:
    if None not in skipped:
        causes = (r for r, _ in skipped.most_common() if r and r != "no_hits")
        reason: Reason = next(causes, "no_hits")
        raise SensebridgeError(
            f"No search was rescored, so there is nothing to measure. The reason is `{reason}`. "
            f"{advice_for(reason)}"
        )
    if profile.title and not any_title:
        raise SensebridgeError(
            f"No hit has the field `{profile.title}`. Correct the profile's `title`, or drop it."
        )
