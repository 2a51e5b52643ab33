"""What a search through the flow comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from bridge.protocol.messages import Reason, Response
from bridge.ranking.results import Hit, Ranking


@dataclass(slots=True)
class Result:
    """What happened to one search."""

    skipped: Reason | None = None
    question: str = ""
    hits: Sequence[Hit] = ()
    """The text that ranking read, in the engine's order."""
    raw_hits: Sequence[msgspec.Raw] = ()
    """The same hits as the cluster sent them, each a JSON object with its `_index` and `_id`."""
    ranking: Ranking | None = None
    """Also set in shadow mode, where it is not applied."""
    widened: bool = False
    page_change: float | None = None
    """The share of the page's places that the ranking gives to another hit."""
    seconds: dict[str, float] = field(default_factory=dict)
    """Time in each stage: plan, fetch, parse, read, rank, page. Parsing overlaps the fetch."""


@dataclass(frozen=True, slots=True)
class Outcome:
    response: Response
    """What the client gets, uncompressed."""
    results: Sequence[Result]
    """One for `_search`, and one for each item of an `_msearch`."""

    @property
    def result(self) -> Result:
        """The first search that was rescored, or else the first."""
        return next((result for result in self.results if not result.skipped), self.results[0])

    @property
    def skipped(self) -> Reason | None:
        return self.result.skipped
