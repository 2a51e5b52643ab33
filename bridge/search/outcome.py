"""What a search comes to, and where its time went."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from bridge.protocol.fields import Fields
from bridge.protocol.messages import Reason, Response
from bridge.protocol.page import Placed
from bridge.ranking.deep import Shortlist
from bridge.ranking.results import Hit, Ranking

Stage = Literal["plan", "fetch", "parse", "read", "rank", "model", "page"]
Fallback = Literal[
    "no_model",
    "overloaded",
    "service_failed",
    "service_timeout",
    "service_malformed",
    "internal_error",
]
"""Why a search in mode `deep` has the blend's order."""


class FallbackError(Exception):
    def __init__(self, reason: Fallback, cause: str) -> None:
        self.reason: Fallback = reason
        self.cause = cause


class Stopwatch(dict[Stage, float]):
    """Seconds in each stage. Parsing overlaps the fetch, and waiting for a turn is in none."""

    def add(self, stage: Stage, seconds: float) -> None:
        self[stage] = self.get(stage, 0.0) + seconds

    @contextmanager
    def timing(self, stage: Stage) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.add(stage, time.perf_counter() - started)


@dataclass(frozen=True, slots=True)
class Result:
    """What happened to one search."""

    skipped: Reason | None = None
    """Why it is not rescored, or None if it is."""
    profile: str = ""
    """The `index` of its profile, if it got as far as having one."""
    question: str = ""
    hits: Sequence[Hit] = ()
    """The text that ranking read, in the engine's order."""
    raw_hits: Sequence[msgspec.Raw] = ()
    """The same hits as the cluster sent them, each a JSON object with its `_index` and `_id`."""
    fields: Fields | None = None
    """Where that text came from."""
    ranking: Ranking | None = None
    shortlist: Shortlist | None = None
    """In mode `deep`, what the models are to read."""
    fallback: Fallback | None = None
    order: Sequence[Placed] = ()
    """The ranked hits as the client gets them, with any business rules applied."""
    rules: Sequence[str] | None = None
    """Where more than the text scores, the kinds of business rule that were kept."""
    with_rules: Sequence[float] = ()
    """By position, the scores that those rules gave, before `order` held them to the window's."""
    seen: Sequence[str] = ()
    """The fields or the rules that `skipped` is about."""
    indices: Sequence[str] = ()
    widened: bool = False
    page_change: float | None = None
    """The share of the page's places that the ranking gives to another hit."""
    seconds: Stopwatch = field(default_factory=Stopwatch)


@dataclass(frozen=True, slots=True)
class Outcome:
    response: Response
    results: Sequence[Result]
    """One for `_search`, and one for each item of an `_msearch`."""
    is_forwarded: bool = False
    """Whether the response is the cluster's to the client's own request, headers and all."""
    measure: Callable[[], Awaitable[Sequence[Result]]] | None = None
    """In shadow mode, call this after answering, to learn what rescoring would have done."""

    @property
    def result(self) -> Result:
        """The first search that was rescored, or else the first."""
        return next((result for result in self.results if not result.skipped), self.results[0])

    @property
    def fallback(self) -> Fallback | None:
        return next(filter(None, (result.fallback for result in self.results)), None)

    @property
    def skipped(self) -> Reason | None:
        return self.result.skipped
