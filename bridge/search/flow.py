"""The life of one search: plan, fetch, rank, widen, ask the model, apply the rules, page."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from bridge import ranking
from bridge.config import Settings
from bridge.protocol import rewrite
from bridge.protocol.batch import Answer
from bridge.protocol.cursor import page_start
from bridge.protocol.messages import Reason, Search, Skip
from bridge.protocol.page import Placed, render, whole_order
from bridge.protocol.plan import Plan, plan_search
from bridge.protocol.text_query import within
from bridge.protocol.window import Window
from bridge.ranking.results import MAX_QUERY_CHARS
from bridge.search.aliases import DECIDING_HITS, may_hide_a_profile, names_behind
from bridge.search.engine import Engine
from bridge.search.fetching import HEAVY_BYTES, Fetcher, HitSizes
from bridge.search.options import Options, check_names, choose_profile
from bridge.search.ordering import Ranked, Ranker, ordered
from bridge.search.outcome import Result
from bridge.search.rerankers import Rerankers
from bridge.search.rescorers import Rescorers
from bridge.search.steps import Failure, Flow, Forward, Page, Refused, Steps, aside_if
from bridge.search.widening import widened

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Shared:
    """What the searches of one request share. A reload does not change it under them."""

    settings: Settings
    rescorers: Rescorers
    rerankers: Rerankers
    sizes: HitSizes
    engine: Engine
    options: Options
    shed: bool
    """Whether the worker is too busy to rank."""
    keep_hits: bool
    """Whether results hold on to their windows, which only the console and `eval` look at."""


def search(read: Callable[[], Search], is_large: bool, context: Shared) -> Flow:
    """`read` parses the client's search."""
    life = _Life(context, is_large)
    return life.falling_back(life.answer(read))


class _Life:
    def __init__(self, context: Shared, is_large: bool, result: Result | None = None) -> None:
        self._context, self._is_large = context, is_large
        self._result = result or Result()
        """What is known so far, to report however the search ends."""
        self._fetcher = Fetcher(context.sizes, self._result.seconds)

    def answer(self, read: Callable[[], Search]) -> Flow:
        given = yield from self._planning(read)
        self._result = replace(self._result, indices=given.indices)
        try:
            return (yield from self._answer(given))
        except Failure as failure:
            if failure.reason != "old_engine":
                raise
        self._context.engine.note_unscored_names()
        return (yield from self._answer(given))

    def _answer(self, given: Search) -> Flow:
        if "pit" not in given.body:
            check_names(self._context.settings, given.indices)
        plan, is_settled = yield from self._first_plan(given)
        while True:
            if plan.profile.shadow:
                return self._shadow(plan)
            if self._context.shed:
                return (yield from self._pass_on(plan, "overloaded"))
            if plan.is_beyond and plan.profile.widen == "never":
                return (yield from self._pass_on(plan, "beyond_window"))
            ranker = Ranker(self._context.rescorers, plan.profile, self._result)
            window, lean = yield from self._fetcher.window(plan, meanwhile=ranker.parse_ahead)
            if is_settled or (names := self._behind(given, window)) == given.indices:
                return (yield from self._rescore(plan, window, lean, ranker))
            try:
                own = yield from self._plan(given, names)
            except Skip as skip:  # the window in hand still has the page, in the engine's order
                result = replace(self._result, skipped=skip.reason, seen=skip.seen)
                return (yield from self._page(Ranked(plan, window, lean, result)))
            if _reads_alike(own, plan):
                ranker = Ranker(self._context.rescorers, own.profile, self._result)
                return (yield from self._rescore(own, window, lean, ranker))
            plan, is_settled = own, True

    def _rescore(self, plan: Plan, window: Window, lean: bool, ranker: Ranker) -> Flow:
        result = yield from ranker.rank(plan, window)
        ranked = yield from widened(Ranked(plan, window, lean, result), self._fetcher, ranker)
        if isinstance(ranked, Page):
            return replace(ranked, result=self._kept(ranked.result))
        if plan.is_beyond:
            return (yield from self._pass_on(plan, "beyond_window"))
        return (yield from self._page((yield from self._finish(ranked))))

    def _finish(self, ranked: Ranked) -> Steps[Ranked]:
        """With the model's say, in mode `deep`, and then the business rules'."""
        rerankers, settings = self._context.rerankers, self._context.settings
        result = yield from rerankers.deepened(ranked.result, ranked.plan.profile, settings)
        result = yield from ordered(replace(ranked, result=result), self._fetcher)
        return replace(ranked, result=result)

    def _page(self, ranked: Ranked) -> Flow:
        plan, window = ranked.plan, ranked.window
        page, result = _cut(ranked)
        if page is None:
            self._result = replace(self._result, widened=result.widened)
            return (yield from self._pass_on(plan, "beyond_window"))
        fetched = (yield from self._fetcher.page(plan, window, page)) if ranked.lean else None
        write = result.seconds.timing("page")(lambda: render(plan, window, page, fetched))
        body = yield from aside_if(len(window.body) > 8 * HEAVY_BYTES, write)
        return Page(self._kept(result), body)

    def _pass_on(self, plan: Plan, reason: Reason) -> Flow:
        """Leave the order alone, but still ask the replicas that serve the other pages."""
        body = yield from self._fetcher.body(plan.search)
        return Page(replace(self._result, skipped=reason), body)

    def _shadow(self, plan: Plan) -> Forward:
        result = Result(profile=self._result.profile, question=self._result.question)
        measure = _Life(self._context, self._is_large, result).measure(plan)
        return Forward(
            replace(self._result, skipped="shadow"), measure=None if plan.is_beyond else measure
        )

    def measure(self, plan: Plan) -> Flow:
        """What rescoring would have done to the page. Nobody is sent this answer."""

        def steps() -> Flow:
            window, lean = yield from self._fetcher.window(plan)
            ranker = Ranker(self._context.rescorers, plan.profile, self._result)
            ranked = Ranked(plan, window, lean, (yield from ranker.rank(plan, window)))
            ranked = yield from self._finish(ranked)
            return Page(self._kept(_cut(ranked)[1]), b"")

        return Page((yield from self.falling_back(steps())).result, b"")

    def falling_back(self, steps: Flow) -> Flow:
        """Whatever goes wrong, the client gets what the cluster would have told it."""
        try:
            return (yield from steps)
        except Skip as skip:
            return Forward(replace(self._result, skipped=skip.reason, seen=skip.seen))
        except Failure as failure:
            result = replace(self._result, skipped=failure.reason)
            if not failure.is_final:
                return Forward(result, after=failure if failure.is_fault else None)
            if isinstance(failure.cause, Answer):
                return Page(result, failure.cause.body)
            return Refused(result, failure)
        except Exception:
            log.exception("rescoring failed", extra={"query": self._result.question})
            return Forward(replace(self._result, skipped="internal_error"))

    def _first_plan(self, given: Search) -> Steps[tuple[Plan, bool]]:
        """A plan, and whether its profile holds whichever index the hits are from."""
        settings = self._context.settings
        if not may_hide_a_profile(given, settings):
            return (yield from self._plan(given, given.indices)), True
        try:
            plan = yield from self._plan(given, given.indices)
            others = settings.profiles
            if not plan.is_beyond or all(
                p.window <= plan.start and p.widen == "never" for p in others
            ):
                return plan, False
        except Skip as skip:
            if self._context.shed or not _a_profile_may_overrule(skip, settings):
                raise
        # There will be no window to tell by, so a small search finds out.
        top = yield from self._fetcher.hits(None, rewrite.just_indices(given, DECIDING_HITS))
        return (yield from self._plan(given, self._behind(given, top))), True

    def _behind(self, given: Search, window: Window) -> Sequence[str]:
        indices = [hit.index for hit in window.hits]
        return names_behind(given, indices, self._context.settings)

    def _plan(self, given: Search, names: Sequence[str]) -> Steps[Plan]:
        context = self._context
        profile = choose_profile(context.settings, names, context.options)
        self._result = replace(self._result, profile=profile.index)
        if profile.mode == "off":
            raise Skip("off")
        plan = yield from self._planning(
            lambda: plan_search(
                given,
                profile,
                words_of=(lambda _: ()) if context.shed else _words_of,
                needs_index=may_hide_a_profile(given, context.settings),
                scores_names=context.engine.scores_names,
            )
        )
        self._result = replace(self._result, question=plan.text_query.text)
        return plan

    def _planning(self, work: Callable[[], T]) -> Steps[T]:
        return aside_if(self._is_large, self._result.seconds.timing("plan")(work), optional=True)

    def _kept(self, result: Result) -> Result:
        if self._context.keep_hits:
            return result
        return replace(result, hits=(), raw_hits=(), ranking=None, shortlist=None, order=())


def _words_of(question: str) -> Sequence[str]:
    if len(question) > MAX_QUERY_CHARS:
        raise Skip("query_too_long")
    if not ranking.supports(question):
        raise Skip("unsupported_query")
    return ranking.content_words(question)


def _cut(ranked: Ranked) -> tuple[list[Placed] | None, Result]:
    """The client's page, or None if its cursor is past the window."""
    plan, result = ranked.plan, ranked.result
    order = whole_order(ranked.window, result.order)
    start = (
        page_start(plan.cursor, ranked.window, order, plan.profile.window)
        if plan.cursor
        else plan.start
    )
    if start is None:
        return None, result
    page = order[start : start + plan.size]
    if result.order and page:
        moved = sum(placed.position != rank for rank, placed in enumerate(page, start))
        result = replace(result, page_change=moved / len(page))
    return page, result


def _reads_alike(own: Plan, first: Plan) -> bool:
    """Whether the window fetched for `first` is the one that `own` would fetch."""
    same_text = set(own.text_fields) <= set(first.text_fields) and own.patterns == first.patterns
    same_text = same_text and own.added_fields == first.added_fields and not own.profile.shadow
    return same_text and (own.fetch_size, own.probes) == (first.fetch_size, first.probes)


def _a_profile_may_overrule(skip: Skip, settings: Settings) -> bool:
    if skip.reason == "no_prose":
        named = {name for p in settings.profiles for name in (p.title, *(p.body or ())) if name}
        return any(within(field, name) for field in skip.seen for name in named)
    is_about_rules = skip.reason == "custom_ranking" and bool(skip.seen)
    return is_about_rules and any(p.allow.issuperset(skip.seen) for p in settings.profiles)
