"""From a fetched window to its new order, or to the reason why it keeps the engine's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bridge.config import Profile
from bridge.errors import UnsupportedQueryError
from bridge.protocol import rewrite, rules
from bridge.protocol.messages import Skip
from bridge.protocol.page import clipped, stretched
from bridge.protocol.plan import Plan
from bridge.protocol.window import Window
from bridge.ranking.results import Expansion, Mode
from bridge.search.fetching import HEAVY_BYTES, Fetcher
from bridge.search.outcome import Result
from bridge.search.reading import named_scores, read
from bridge.search.rescorers import Rescorers
from bridge.search.steps import Steps, compute

if TYPE_CHECKING:
    from bridge.ranking.question import Question

HEAVY_QUERY_CHARS = 200
HEAVY_WINDOW = 250


@dataclass(frozen=True, slots=True)
class Ranked:
    """A window, and what ranking made of it."""

    plan: Plan
    window: Window
    lean: bool
    result: Result


class Ranker:
    """Ranks the windows of one search, and parses its question once."""

    def __init__(self, rescorers: Rescorers, profile: Profile, result: Result) -> None:
        assert profile.mode not in (None, "off")
        self._rescorer, self._result = rescorers[profile.synonyms], result
        self._mode: Mode = profile.mode
        self._question: Question | Exception | None = None
        # Mode `paper` loads its models on first use.
        self._is_slow = len(result.question) > HEAVY_QUERY_CHARS or self._mode == "paper"

    def parse_ahead(self) -> None:
        """For the time while the cluster is searching."""
        if not self._is_slow:
            self._parse()

    def rank(self, plan: Plan, window: Window) -> Steps[Result]:
        if window.partial:
            return replace(self._result, skipped="partial_results")
        large = plan.profile.window > HEAVY_WINDOW or len(window.body) > HEAVY_BYTES
        try:
            return (
                yield from compute(lambda: self._rank(plan, window), heavy=large or self._is_slow)
            )
        except Skip as skip:
            return replace(self._result, skipped=skip.reason, seen=skip.seen)

    def broaden(self, expansions: Sequence[Expansion]) -> Sequence[Expansion]:
        question = self._parse()
        assert not isinstance(question, Exception)  # the expansions came from it
        return self._rescorer.broaden(question, expansions)

    def _parse(self) -> "Question | Exception":
        if self._question is None:
            with self._result.seconds.timing("parse"):
                try:
                    self._question = self._rescorer.parse(self._result.question, self._mode)
                except UnsupportedQueryError:
                    self._question = Skip("unsupported_query")
                except Exception as error:
                    self._question = error
        return self._question

    def _rank(self, plan: Plan, window: Window) -> Result:
        profile, clock = plan.profile, self._result.seconds
        with clock.timing("read"):
            fields, hits = read(plan, window)
        if isinstance(question := self._parse(), Exception):
            raise question
        if not hits and profile.widen == "never":
            raise Skip("no_hits")
        with clock.timing("rank"):
            ranking, shortlist = self._rescorer.shortlist(
                question, hits, profile.weights or None, profile.deep_tokens
            )
        return replace(
            self._result,
            skipped=None if hits else "no_hits",
            fields=fields,
            hits=hits,
            raw_hits=window.raw[: profile.window],
            ranking=ranking,
            shortlist=shortlist,
        )


def ordered(ranked: Ranked, fetcher: Fetcher) -> Steps[Result]:
    """The result with its `order`: the ranking takes the place of the text's score alone."""
    plan, window, result = ranked.plan, ranked.window, ranked.result
    if result.skipped or not (ranking := result.ranking):
        return result
    if not plan.levels:
        return replace(result, order=stretched(window, ranking.order, ranking.scores))

    hits = window.hits[: len(result.hits)]
    factors = rules.text_factors([hit.score for hit in result.hits], ranking.scores)
    if plan.levels.is_linear:
        scores = [
            rules.new_score(plan.levels, named_scores(hit), hit.score, factor)
            for hit, factor in zip(hits, factors, strict=True)
        ]
    else:
        again = yield from fetcher.hits(plan, rewrite.rules_again(plan, hits, factors))
        if again.partial:
            return replace(result, skipped="partial_results")
        # A hit that a rule's own `min_score` now drops is still one of the hits, so it goes last.
        found = {(hit.index, hit.id): hit.score for hit in again.hits}
        scores = [found.get((hit.index, hit.id), 0.0) for hit in hits]
    kept = sorted({*plan.text_query.rules, *{"indices_boost"}.intersection(plan.search.body)})
    order = clipped(window, scores, ranking.scores)
    return replace(result, order=order, rules=kept, with_rules=scores)
