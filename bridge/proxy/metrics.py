"""Prometheus metrics, summed over the workers.

Every label value is known in advance, so the numbers live in one block of shared memory, made
before the fork. Each worker adds to its own row without a lock, and a replacement carries on in
the row of the worker that died.
"""

import bisect
import itertools
import mmap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from bridge.protocol.messages import Reason
from bridge.search import Result

_SECONDS = (1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0)


@dataclass(frozen=True)
class _Family:
    help: str
    label: str = ""
    values: Sequence[str] = ("",)
    buckets: Sequence[float] = ()

    @property
    def width(self) -> int:
        """A histogram has its buckets, one for the rest, and the sum."""
        return len(self.buckets) + 2 if self.buckets else 1


_FAMILIES = {
    "requests": _Family("Requests answered.", "status", ("1xx", "2xx", "3xx", "4xx", "5xx")),
    "rescored": _Family("Searches rescored."),
    "skipped": _Family("Searches left in the engine's order.", "reason", get_args(Reason)),
    "widened": _Family("Searches widened with synonyms."),
    "upstream_errors": _Family("Requests that the cluster did not answer in full."),
    "worker_restarts": _Family("Workers that died and were replaced."),
    "request_seconds": _Family("Time to answer.", "route", ("search", "other"), _SECONDS),
    "stage_seconds": _Family(
        "Time in each stage of a search.",
        "stage",
        ("plan", "fetch", "parse", "read", "rank", "page"),
        _SECONDS,
    ),
    "page_change": _Family(
        "Share of a page's places that ranking gives to another hit.",
        "mode",
        ("live", "shadow"),
        (0.0, 0.2, 0.4, 0.6, 0.8, 1.0),
    ),
}


class Metrics:
    def __init__(self, rows: int = 1) -> None:
        self._offsets: dict[tuple[str, str], int] = {}
        self._width = 0
        for name, family in _FAMILIES.items():
            for value in family.values:
                self._offsets[name, value] = self._width
                self._width += family.width
        self._all = memoryview(mmap.mmap(-1, rows * self._width * 8)).cast("d")
        self.use_row(0)

    def use_row(self, row: int) -> None:
        self._row = self._all[row * self._width : (row + 1) * self._width]

    def count(self, name: str, label: str = "") -> None:
        self._row[self._offsets[name, label]] += 1

    def observe(self, name: str, label: str, amount: float) -> None:
        offset, buckets = self._offsets[name, label], _FAMILIES[name].buckets
        self._row[offset + bisect.bisect_left(buckets, amount)] += 1
        self._row[offset + len(buckets) + 1] += amount

    def record(self, result: Result) -> None:
        self.count("skipped" if result.skipped else "rescored", result.skipped or "")
        if result.widened:
            self.count("widened")
        if result.page_change is not None:
            mode = "shadow" if result.skipped == "shadow" else "live"
            self.observe("page_change", mode, result.page_change)
        for stage, seconds in result.seconds.items():
            self.observe("stage_seconds", stage, seconds)

    def render(self) -> bytes:
        registry = CollectorRegistry()
        registry.register(self)
        return generate_latest(registry)

    def collect(self) -> Iterator[Metric]:
        for name, family in _FAMILIES.items():
            kind = HistogramMetricFamily if family.buckets else CounterMetricFamily
            labels = [family.label] if family.label else []
            metric = kind(f"sensebridge_{name}", family.help, labels=labels)
            for value in family.values:
                offset = self._offsets[name, value]
                *counts, total = (
                    sum(self._all[at :: self._width]) for at in range(offset, offset + family.width)
                )
                if isinstance(metric, HistogramMetricFamily):
                    bounds = [*map(str, family.buckets), "+Inf"]
                    buckets = list(zip(bounds, itertools.accumulate(counts), strict=True))
                    metric.add_metric([value], buckets, total)
                else:
                    metric.add_metric([value], total)
            yield metric
