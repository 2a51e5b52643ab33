"""Run a search as the proxy would, and set the result beside the engine's own order."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msgspec import structs

from bridge.config import Profile, Settings
from bridge.console.answer import ShownAnswer, read_answer
from bridge.console.listing import ListedHit, against, list_hits
from bridge.console.profiles import controls
from bridge.console.scores import score_parts
from bridge.console.trust import check_allowed
from bridge.evaluation.profiles import to_toml
from bridge.evaluation.templates import sources_in, template_of
from bridge.protocol import codec, route
from bridge.protocol.fields import text_paths
from bridge.protocol.messages import Reason, Skip
from bridge.protocol.refusals import parse
from bridge.ranking import Explanation, findings
from bridge.ranking.question import with_parse
from bridge.search import Options, Outcome, Request, Searcher
from bridge.search.options import with_options
from bridge.search.outcome import Fallback, Stage
from bridge.search.rescorers import Rescorers


@dataclass(frozen=True)
class Comparison:
    answer: ShownAnswer
    options: Options
    """With which a client gets that answer."""
    index: str
    question: str
    skipped: Reason | None
    fallback: Fallback | None
    fields: Mapping[str, Sequence[str]] | None
    """Those read as `title` and as `body`."""
    text_fields: Sequence[str]
    """Those that could be."""
    rules: Sequence[str] | None
    shadow: bool
    """Whether clients get the engine's order all the same."""
    widened: bool
    start: int
    total: Any
    engine: list[ListedHit]
    rescored: list[ListedHit]
    seconds: Mapping[Stage, float]
    explanation: Explanation | None
    """Without its titles, since the rows explain themselves."""
    defaults: Mapping[str, Any]
    """What the controls stand at when no option is given."""
    profile: str | None
    """TOML that makes the options permanent."""
    as_template: str | None
    """The request, with a place for any question."""


@dataclass(frozen=True)
class Asked:
    request: Request
    options: Options
    template: str | None
    """The search box's own, which belongs in the profile."""
    sample: Sequence[Any]
    """Some of the index's documents."""

    @property
    def params(self) -> Mapping[str, str]:
        return route.parameters(self.request.target.partition("?")[2])

    @property
    def names(self) -> Sequence[str]:
        return route.indices(self.request.path, self.params)


def preview(
    settings: Settings, shadowed: Outcome, names: Sequence[str], options: Options
) -> Options:
    """Naming the mode ends shadow mode for a call, which then shows the order it would give."""
    return structs.replace(
        options, mode=configured(settings, shadowed, names).mode or settings.mode
    )


def configured(settings: Settings, outcome: Outcome, names: Sequence[str]) -> Profile:
    """Behind an alias, the hits have shown whose profile applies."""
    own = (profile for profile in settings.profiles if profile.index == outcome.result.profile)
    return next(own, settings.profile_for(names[0]))


async def compare(searcher: Searcher, asked: Asked) -> Comparison | ShownAnswer:
    """Only the cluster's answer if it refuses, so that such a caller learns nothing of profiles."""
    settings, rescorers = searcher.settings, searcher.rescorers
    outcome = await searcher.search(asked.request, options := asked.options)
    if outcome.skipped == "shadow":
        options = preview(settings, outcome, asked.names, options)
        outcome = await searcher.search(asked.request, options)
    literal = outcome
    if outcome.result.widened:
        literal = await searcher.search(asked.request, structs.replace(options, widen="never"))
    for response in (outcome.response, literal.response):
        check_allowed(response)
        if response.status != 200:
            return read_answer(response)
    describe = partial(
        _describe, settings, rescorers, replace(asked, options=options), outcome, literal
    )
    return await searcher.load.run(describe, heavy=True)  # it may have to load a parser


def _describe(
    settings: Settings, rescorers: Rescorers, asked: Asked, outcome: Outcome, literal: Outcome
) -> Comparison:
    result, index, start = outcome.result, ",".join(asked.names), _start(asked)
    own = configured(settings, outcome, asked.names)
    profile = with_options(own, settings, asked.options)
    explanation = None
    if result.ranking and result.skipped in (None, "no_hits"):
        assert profile.mode not in (None, "off")
        rescorer = rescorers[profile.synonyms]
        question = with_parse(rescorer.parse(result.question, profile.mode))
        explanation = rescorer.explain_question(
            question, result.hits, result.ranking, profile.weights
        )
    if explanation and result.ranking and result.order:
        explain = partial(findings.find, question, result.hits, result.ranking)
        listing = list_hits(
            outcome, start, profile, explain, score_parts(result, explanation.weights)
        )
    else:
        listing = list_hits(outcome, start, profile)
    if result.widened:
        listing = against(listing, list_hits(literal, start, profile))

    kept = {"shadow": own.shadow, "preference": own.preference}
    copied = structs.replace(profile, index=index, template=asked.template or own.template, **kept)
    as_template = None
    with suppress(Skip):
        as_template = template_of(codec.load(asked.request.body), result.question)
    return Comparison(
        answer=read_answer(outcome.response),
        options=asked.options,
        index=index,
        question=result.question,
        skipped=result.skipped,
        fallback=result.fallback,
        fields=result.fields._asdict() if result.fields else None,
        text_fields=text_paths([*asked.sample, *sources_in(parse(outcome.response))]),
        rules=result.rules,
        shadow=settings.shadow or own.shadow,
        widened=result.widened,
        start=start,
        total=listing.total,
        engine=listing.engine,
        rescored=listing.rescored,
        seconds=dict(result.seconds),
        explanation=explanation,
        defaults=controls(own, settings.mode),
        profile=None if result.skipped == "mixed_profiles" else to_toml(copied),
        as_template=as_template,
    )


def _start(asked: Asked) -> int:
    """The search's `from`. A skipped search has no plan to take it from."""
    with suppress(Skip, TypeError, ValueError, OverflowError):
        given = asked.params.get("from") or codec.load(asked.request.body).get("from", 0)
        return max(0, int(float(given)))
    return 0
