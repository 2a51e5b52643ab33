"""The life of one search. It yields each search that it needs, and is sent the answer's body."""

import logging
import time
from collections.abc import Generator
from typing import TYPE_CHECKING, TypeVar

from bridge.config import Settings
from bridge.errors import UnsupportedQueryError
from bridge.protocol import rewrite
from bridge.protocol.messages import Reason, Search, Skip
from bridge.protocol.page import place, render
from bridge.protocol.plan import Plan
from bridge.protocol.text import read_texts
from bridge.protocol.widen import widen
from bridge.protocol.window import Window, read_hits, read_window
from bridge.ranking.results import MAX_BODY_CHARS, MAX_TITLE_CHARS, Hit, Ranking
from bridge.search.bulky import BulkyIndices
from bridge.search.outcome import Result

if TYPE_CHECKING:
    from bridge import Rescorer
    from bridge.ranking.question import Question

log = logging.getLogger(__name__)

MAX_RENDERED_OFF_PAGE = 200
HEAVY_BYTES = 1024 * 1024
HEAVY_QUERY_CHARS = 200
HEAVY_WINDOW = 250

T = TypeVar("T")
Steps = Generator[Search, bytes, T]


class Flow:
    """Send `wanted` and `advance` with the answer, until `wanted` is None.

    `body` is then the client's answer. If it is None, the client's own search has to be sent.
    """

    def __init__(
        self,
        plan: Plan,
        rescorer: "Rescorer",
        settings: Settings,
        bulky: BulkyIndices,
        shed: bool,
    ) -> None:
        self.result = Result(question=plan.question.text)
        self.body: bytes | None = None
        self.wanted: Search | None = None
        self._plan, self._rescorer, self._settings, self._bulky = plan, rescorer, settings, bulky
        self._widens = plan.profile.widen != "never" and not plan.profile.shadow
        self._ranks = not shed and (self._widens or not plan.is_beyond)
        self._question: Question | Exception | None = None
        self._lap = time.perf_counter()
        reason: Reason = "overloaded" if shed else "beyond_window"
        self._steps = self._rescore(plan) if self._ranks else self._pass_on(plan, reason)
        self.wanted = next(self._steps)

    def advance(self, answer: bytes | Skip) -> None:
        self._lap = time.perf_counter()
        try:
            steps = self._steps
            self.wanted = steps.throw(answer) if isinstance(answer, Skip) else steps.send(answer)
        except StopIteration as done:
            self.finish(done.value, self.result.skipped)
        except Skip as skip:
            self.finish(None, skip.reason)
        except Exception:
            log.exception("rescoring failed", extra={"query": self.result.question})
            self.finish(None, "internal_error")

    def finish(self, body: bytes | None, skipped: Reason | None) -> None:
        self.wanted, self.body, self.result.skipped = None, body, skipped
        self._steps.close()

    def is_heavy(self, answer: bytes = b"") -> bool:
        """Whether `advance` would take long enough to hold other clients up."""
        return self._ranks and (
            len(answer) > HEAVY_BYTES
            or len(self.result.question) > HEAVY_QUERY_CHARS
            or self._plan.profile.window > HEAVY_WINDOW
        )

    def parse_ahead(self) -> None:
        """For the time while the cluster is searching."""
        if self._ranks and self.wanted and len(self.result.question) <= HEAVY_QUERY_CHARS:
            self._parse()

    def _parse(self) -> None:
        if self._question is None:
            self._lap = time.perf_counter()
            try:
                self._question = self._rescorer.parse(self.result.question)
            except Exception as error:
                self._question = error
            self._took("parse")

    def _rescore(self, plan: Plan) -> Steps[bytes]:
        window, lean = yield from self._fetch(plan)
        ranking = self._rank(plan, window)

        if ranking and self._widens and _needs_widening(plan, window):
            top_score = window.scores[0] if window.hits else 1.0
            if wide := widen(plan, ranking.expansions, top_score):
                try:
                    if wide.is_beyond:
                        self.result.widened = True
                        return (yield from self._pass_on(wide, "beyond_window"))
                    window, lean = yield from self._fetch(wide)
                    plan, self.result.widened = wide, True
                    ranking = self._rank(plan, window)
                except Skip as skip:
                    self.result.widened = False
                    log.warning("widening failed", extra={"reason": skip.reason})
        if plan.is_beyond:
            return (yield from self._pass_on(plan, "beyond_window"))

        page = engine_page = place(plan, window, (), ())
        if ranking and not self.result.skipped:
            page = place(plan, window, ranking.order, ranking.scores)
            moved = sum(a.position != b.position for a, b in zip(page, engine_page, strict=True))
            self.result.page_change = moved / len(page) if page else None
            if plan.profile.shadow:
                page, self.result.skipped = engine_page, "shadow"

        fetched = None
        if lean:
            ids = [window.hits[placed.position].id for placed in page]
            self._took("page")
            fetched = read_hits((yield rewrite.lean_page(plan, ids)), plan)
            self._bulky.note(plan, fetched)
        body = render(plan, window, page, fetched)
        self._took("page")
        return body

    def _pass_on(self, plan: Plan, reason: Reason) -> Steps[bytes]:
        """Leave the order alone, but still ask the replicas that serve the other pages."""
        self.result.skipped = reason
        return (yield plan.search)

    def _fetch(self, plan: Plan) -> Steps[tuple[Window, bool]]:
        """The window, and whether it is lean."""
        if not self._prefers_lean(plan):
            try:
                window = read_window((yield rewrite.full_window(plan)), plan)
            except Skip as skip:
                if skip.reason != "response_too_large" or not plan.can_be_lean:
                    raise
            else:
                self._bulky.note(plan, window)
                return window, False
        return read_window((yield rewrite.lean_window(plan)), plan), True

    def _prefers_lean(self, plan: Plan) -> bool:
        if plan.must_be_lean or not plan.can_be_lean:
            return plan.must_be_lean
        if plan.profile.fetch == "auto":
            many = plan.fetch_size - plan.size > MAX_RENDERED_OFF_PAGE
            return (many and rewrite.renders_slowly(plan)) or plan in self._bulky
        return plan.profile.fetch == "lean"

    def _rank(self, plan: Plan, window: Window) -> Ranking | None:
        """Rank the window. Where it is to keep the engine's order, `result.skipped` says why."""
        profile, result = plan.profile, self.result
        top = window.hits[: profile.window]
        titles = read_texts(top, plan.question.title, MAX_TITLE_CHARS)
        bodies = read_texts(top, plan.question.body, MAX_BODY_CHARS)
        result.hits = list(map(Hit, titles, bodies, window.scores))
        result.raw_hits = window.raw[: profile.window]
        self._took("read")

        self._parse()
        result.skipped = None if top else "no_hits"
        if isinstance(self._question, UnsupportedQueryError):
            result.skipped = "unsupported_query"
        elif isinstance(self._question, Exception):
            raise self._question
        elif top and not (any(titles) or any(bodies)):
            result.skipped = "no_readable_text"
        elif self._reaches_excluded_index(plan, window):
            result.skipped = "mixed_profiles"
        elif top or self._widens:
            assert self._question is not None
            assert profile.mode != "off"
            result.ranking = self._rescorer.rank(
                self._question, result.hits, mode=profile.mode, weights=profile.weights or None
            )
            self._took("rank")
            return result.ranking
        return None

    def _reaches_excluded_index(self, plan: Plan, window: Window) -> bool:
        """An alias or a wildcard does not get round `off` or `shadow` on the index behind it."""
        if plan.profile.index != "*" or not self._settings.profiles:
            return False
        indices = {hit.index for hit in window.hits}.difference(plan.search.indices)
        profiles = map(self._settings.profile_for, indices)
        return any((p.mode == "off" or p.shadow) and p.index != "*" for p in profiles)

    def _took(self, stage: str) -> None:
        now = time.perf_counter()
        self.result.seconds[stage] = self.result.seconds.get(stage, 0.0) + now - self._lap
        self._lap = now


def _needs_widening(plan: Plan, window: Window) -> bool:
    """Judged by the first page, whichever is asked for, so that all pages agree."""
    found = len(window.hits) if len(window.hits) < plan.fetch_size else window.total
    return plan.profile.widen == "always" or found < plan.size
