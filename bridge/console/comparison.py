"""Run a search as the proxy would, and set the result beside the engine's own order."""

import statistics
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msgspec import structs

from bridge.config import Profile, Settings
from bridge.console.answer import Answer, read_answer
from bridge.console.listing import Row, against, list_hits
from bridge.console.profiles import controls
from bridge.evaluation.profiles import to_toml
from bridge.protocol import codec, route
from bridge.protocol.messages import Reason, Skip
from bridge.ranking import Explanation, Hit, Rescorer, supports
from bridge.ranking.concordance import Concordance
from bridge.ranking.explanation import Mark, find_marks
from bridge.ranking.results import MAX_TITLE_CHARS
from bridge.search import Options, Outcome, Request, Result, Searcher
from bridge.search.fetching import HEAVY_BYTES
from bridge.search.options import choose_profile
from bridge.search.ordering import HEAVY_QUERY_CHARS, HEAVY_WINDOW
from bridge.search.outcome import Stage
from bridge.search.rescorers import Rescorers


@dataclass(frozen=True)
class Comparison:
    answer: Answer
    index: str
    question: str
    skipped: Reason | None
    fields: Mapping[str, Sequence[str]] | None
    """Those read as `title` and as `body`."""
    shadow: bool
    """Whether clients get the engine's order all the same."""
    widened: bool
    start: int
    total: Any
    engine: list[Row]
    rescored: list[Row]
    seconds: Mapping[Stage, float]
    explanation: Explanation | None
    """Without its titles, which the rows carry."""
    averages: Mapping[str, float]
    """Each signal's mean over the window."""
    defaults: Mapping[str, Any]
    """What the controls stand at when no option is given."""
    profile: str | None
    """TOML that makes the options permanent."""


async def compare(searcher: Searcher, request: Request, options: Options) -> Comparison | Answer:
    """Only the cluster's answer if it refuses, so that such a caller learns nothing of profiles."""
    settings, rescorers = searcher.settings, searcher.rescorers
    names = route.indices(request.path, route.parameters(request.target.partition("?")[2]))
    configured = settings.profile_for(names[0])
    if settings.shadow or configured.shadow:
        # Naming the mode ends shadow mode for this call, which is the preview that is wanted.
        options = structs.replace(options, mode=options.mode or configured.mode or settings.mode)

    outcome = literal = await searcher.search(request, options)
    if outcome.result.widened:
        literal = await searcher.search(request, structs.replace(options, widen="never"))
    for response in (outcome.response, literal.response):
        if response.status != 200:
            return read_answer(response)

    is_large = len(outcome.result.hits) > HEAVY_WINDOW or len(outcome.response.body) > HEAVY_BYTES
    is_large = is_large or len(outcome.result.question) > HEAVY_QUERY_CHARS
    describe = partial(_describe, settings, rescorers, request, options, outcome, literal)
    return await searcher.load.run(describe, heavy=is_large)


def _describe(
    settings: Settings,
    rescorers: Rescorers,
    request: Request,
    options: Options,
    outcome: Outcome,
    literal: Outcome,
) -> Comparison:
    params = route.parameters(request.target.partition("?")[2])
    names = route.indices(request.path, params)
    configured = settings.profile_for(names[0])
    shadow = settings.shadow or configured.shadow
    result, start, index = outcome.result, _start(params, request.body), ",".join(names)
    explanation, toml = None, None
    excerpts: Sequence[Sequence[Mark]] = ()
    with suppress(Skip):
        # Behind an alias, the hits have shown whose profile applies.
        own_names = [result.profile.partition(",")[0]] if result.profile not in ("", "*") else names
        profile = choose_profile(settings, own_names, options)
        if profile.mode != "off":
            mode = None if profile.mode == settings.mode else profile.mode
            own = {"shadow": configured.shadow, "preference": configured.preference}
            toml = to_toml(structs.replace(profile, index=index, mode=mode, **own))
            explanation, excerpts = _explain(rescorers[profile.synonyms], profile, result)

    titles = explanation.titles if explanation else []
    listing = list_hits(outcome, start, configured, titles, excerpts)
    if result.widened:
        listing = against(listing, list_hits(literal, start, configured))
    signals = result.ranking.signals if result.ranking and titles else {}
    return Comparison(
        answer=read_answer(outcome.response),
        index=index,
        question=result.question,
        skipped=result.skipped,
        fields=result.fields._asdict() if result.fields else None,
        shadow=shadow,
        widened=result.widened,
        start=start,
        total=listing.total,
        engine=listing.engine,
        rescored=listing.rescored,
        seconds=dict(result.seconds),
        explanation=replace(explanation, titles=[]) if explanation else None,
        averages={name: statistics.fmean(values) for name, values in signals.items()},
        defaults=controls(configured, settings.mode),
        profile=toml,
    )


def _explain(
    rescorer: Rescorer, profile: Profile, result: Result
) -> tuple[Explanation | None, Sequence[Sequence[Mark]]]:
    """How the window was ranked, and the marks in the start of each hit's body."""
    if result.skipped not in (None, "no_hits") or not supports(result.question):
        return None, ()
    assert profile.mode not in (None, "off")
    question = rescorer.parse(result.question, profile.mode)
    explanation = rescorer.explain(
        question, result.hits, mode=profile.mode, weights=profile.weights, ranking=result.ranking
    )
    if not (result.ranking and result.hits):
        return explanation, ()
    excerpts = [Hit(hit.body[:MAX_TITLE_CHARS]) for hit in result.hits]
    return explanation, find_marks(Concordance(question, result.ranking.expansions, excerpts))


def _start(params: Mapping[str, str], body: bytes) -> int:
    """The search's `from`. A skipped search has no plan to take it from."""
    with suppress(Skip, TypeError, ValueError, OverflowError):
        return max(0, int(float(params.get("from") or codec.load(body).get("from", 0))))
    return 0
