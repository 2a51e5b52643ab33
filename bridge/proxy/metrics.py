"""Prometheus metrics, summed over the workers.

The numbers live in one block of shared memory, made before the fork. Each worker adds to its own
row without a lock, and a replacement carries on in the row of the worker that died. A row has a
slot for each profile, given out by the parent, which also serves the metrics that have no profile.
"""

import bisect
import itertools
import mmap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from bridge.config import DEFAULT_PROFILE, Profile
from bridge.protocol.messages import Reason
from bridge.search import Result
from bridge.search.failures import Fault
from bridge.search.outcome import Fallback, Stage

MAX_PROFILES = 1024
"""Further ones, over a proxy's life, are counted without the label."""

_SECONDS = (1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0)


@dataclass(frozen=True)
class _Family:
    help: str
    label: str = ""
    values: Sequence[str] = ("",)
    buckets: Sequence[float] = ()
    by_profile: bool = False

    @property
    def width(self) -> int:
        """A histogram has its buckets, one for the rest, and the sum."""
        return len(self.buckets) + 2 if self.buckets else 1


_FAMILIES = {
    "requests": _Family("Requests answered.", "status", ("1xx", "2xx", "3xx", "4xx", "5xx")),
    "rescored": _Family("Searches rescored.", by_profile=True),
    "skipped": _Family(
        "Searches left in the engine's order.", "reason", get_args(Reason), by_profile=True
    ),
    "fallbacks": _Family(
        "Searches in mode deep that got the blend's order.",
        "reason",
        get_args(Fallback),
        by_profile=True,
    ),
    "widened": _Family("Searches widened with synonyms.", by_profile=True),
    "upstream_errors": _Family("Requests that the cluster did not answer in full."),
    "upstream_faults": _Family("Faults of a node, overcome or not.", "fault", get_args(Fault)),
    "worker_restarts": _Family("Workers that died and were replaced."),
    "reloads": _Family("Times that the config was read again.", "outcome", ("ok", "failed")),
    "request_seconds": _Family("Time to answer.", "route", ("search", "rerank", "other"), _SECONDS),
    "stage_seconds": _Family(
        "Time in each stage of a search.", "stage", get_args(Stage), _SECONDS, by_profile=True
    ),
    "page_change": _Family(
        "Share of a page's places that ranking gives to another hit.",
        "mode",
        ("live", "shadow"),
        (0.0, 0.2, 0.4, 0.6, 0.8, 1.0),
        by_profile=True,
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
        self.slots = {"": 0, DEFAULT_PROFILE.index: 1}
        memory = mmap.mmap(-1, rows * MAX_PROFILES * self._width * 8)
        self._all = np.frombuffer(memory).reshape(rows, MAX_PROFILES, self._width)
        self.use_row(0)

    def use_row(self, row: int) -> None:
        self._row = memoryview(self._all[row].reshape(-1))

    def add_profiles(self, profiles: Iterable[Profile]) -> None:
        for profile in profiles:
            if len(self.slots) < MAX_PROFILES:
                self.slots.setdefault(profile.index, len(self.slots))

    def count(self, name: str, label: str = "", profile: str = "") -> None:
        self._row[self.slots.get(profile, 0) * self._width + self._offsets[name, label]] += 1

    def observe(self, name: str, label: str, amount: float, profile: str = "") -> None:
        offset = self.slots.get(profile, 0) * self._width + self._offsets[name, label]
        buckets = _FAMILIES[name].buckets
        self._row[offset + bisect.bisect_left(buckets, amount)] += 1
        self._row[offset + len(buckets) + 1] += amount  # type: ignore[call-overload]

    def record(self, result: Result) -> None:
        self.count(
            "skipped" if result.skipped else "rescored", result.skipped or "", result.profile
        )
        if result.widened:
            self.count("widened", "", result.profile)
        self.record_ranking(result, "live")

    def record_ranking(self, result: Result, mode: Literal["live", "shadow"]) -> None:
        if result.fallback:
            self.count("fallbacks", result.fallback, result.profile)
        if result.page_change is not None:
            self.observe("page_change", mode, result.page_change, result.profile)
        for stage, seconds in result.seconds.items():
            self.observe("stage_seconds", stage, seconds, result.profile)

    @property
    def is_large(self) -> bool:
        return len(self.slots) > 10

    def render(self) -> bytes:
        registry = CollectorRegistry()
        registry.register(self)
        return generate_latest(registry)

    def collect(self) -> Iterator[Metric]:
        slots = dict(self.slots)
        sums = self._all[:, : len(slots)].sum(axis=0).tolist()
        for name, family in _FAMILIES.items():
            kind = HistogramMetricFamily if family.buckets else CounterMetricFamily
            names = [family.label] * bool(family.label) + ["profile"] * family.by_profile
            metric = kind(f"sensebridge_{name}", family.help, labels=names)
            always = DEFAULT_PROFILE.index if family.by_profile else ""
            for profile, value in itertools.product(slots if always else [""], family.values):
                offset = self._offsets[name, value]
                *counts, total = numbers = sums[slots[profile]][offset : offset + family.width]
                if profile != always and not any(numbers):
                    continue
                labels = [value] * bool(family.label) + [profile] * family.by_profile
                if isinstance(metric, HistogramMetricFamily):
                    bounds = [*map(str, family.buckets), "+Inf"]
                    buckets = list(zip(bounds, itertools.accumulate(counts), strict=True))
                    metric.add_metric(labels, buckets, total)
                else:
                    metric.add_metric(labels, total)
            yield metric
