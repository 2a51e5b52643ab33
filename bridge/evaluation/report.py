"""Score runs against the judgements, and compare each with the first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bridge.evaluation.collection import Collection
from bridge.evaluation.measures import MAIN_MEASURE, MEASURES
from bridge.protocol.fields import Fields

MOVERS = 5


@dataclass
class Run:
    documents: dict[str, list[str]] = field(default_factory=dict)
    """Query id -> document ids, best first."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Reason -> how many searches kept the engine's order for it."""
    fields: Fields | None = None


@dataclass(frozen=True)
class Estimate:
    """A mean over queries, with its 95% confidence interval where there are two or more."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: Sequence[float], least: float = -1.0) -> "Estimate":
        """A measure lies between 0 and 1, and a change in one between -1 and 1."""
        mean = float(np.mean(values))
        if len(values) < 2:
            return cls(mean, None, None)
        error = np.std(values, ddof=1) / np.sqrt(len(values))
        margin = float(_student_95(len(values) - 1) * error)
        return cls(mean, max(least, mean - margin), min(1.0, mean + margin))

    def as_change(self) -> str:
        interval = "" if self.low is None else f" ({self.low:+.3f} to {self.high:+.3f})"
        return f"{self.mean:+.3f}{interval}"


def _student_95(freedom: int) -> float:
    """The t with 95% of Student's distribution between -t and t. SciPy would add 110 MB to serving.

    With t = sqrt(freedom) * tan(angle), the density goes as cos(angle) ** (freedom - 1).
    """
    angles = np.linspace(0, min(np.pi / 2, 10 / freedom**0.5), 2001)
    below = np.cumsum(np.cos(angles[1:] - angles[1] / 2) ** (freedom - 1))
    return float(freedom**0.5 * np.tan(np.interp(0.95 * below[-1], below, angles[1:])))


@dataclass(frozen=True)
class Mover:
    id: str
    query: str
    before: float
    after: float


@dataclass(frozen=True)
class ModeReport:
    measures: Mapping[str, Estimate]
    changes: Mapping[str, Estimate]
    """From the engine's order, paired by query."""
    won: int
    lost: int
    won_most: Sequence[Mover]
    lost_most: Sequence[Mover]
    skipped: Mapping[str, int]
    by_query: Mapping[str, float]
    """nDCG@10."""


@dataclass(frozen=True)
class Report:
    collection: str
    queries: int
    without_relevant: int
    """Further queries, which have no document graded above 0 and are in no figure."""
    modes: Mapping[str, ModeReport]
    fields: Mapping[str, Sequence[str]]
    """Those read as `title` and as `body`."""


def compare(collection: Collection, runs: Mapping[str, Run]) -> Report:
    scored = {mode: _score(collection, run) for mode, run in runs.items()}
    base = next(iter(scored.values()))
    modes = {}
    for mode, values in scored.items():
        movers = [
            Mover(id, text, base[MAIN_MEASURE][id], values[MAIN_MEASURE][id])
            for id, text in collection.queries.items()
        ]
        movers.sort(key=lambda mover: mover.before - mover.after)
        won = [mover for mover in movers if mover.after > mover.before + 1e-9]
        lost = [mover for mover in reversed(movers) if mover.after < mover.before - 1e-9]
        modes[mode] = ModeReport(
            {name: Estimate.of(list(table.values()), 0.0) for name, table in values.items()},
            {
                name: Estimate.of([value - base[name][id] for id, value in table.items()])
                for name, table in values.items()
            },
            len(won),
            len(lost),
            won[:MOVERS],
            lost[:MOVERS],
            dict(runs[mode].skipped),
            values[MAIN_MEASURE],
        )
    fields = next((run.fields._asdict() for run in runs.values() if run.fields), {})
    return Report(
        collection.name, len(collection.queries), collection.without_relevant, modes, fields
    )


def _score(collection: Collection, run: Run) -> dict[str, dict[str, float]]:
    """Measure -> query -> value. A query that found nothing scores 0."""
    values: dict[str, dict[str, float]] = {name: {} for name in MEASURES}
    for query in collection.queries:
        grades = collection.grades[query]
        ranked = [grades.get(id, 0) for id in run.documents[query]]
        for name, measure in MEASURES.items():
            values[name][query] = measure(ranked, list(grades.values()))
    return values


def plot(report: Report, path: Path) -> None:
    """Each mode's change in every measure, and in nDCG@10 query by query."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4), layout="constrained")
    figure.suptitle(f"Change from the engine's order, over {report.queries:,} queries")
    means, queries = figure.subplots(1, 2)
    base, *others = report.modes
    width = 0.8 / max(len(others), 1)
    for number, mode in enumerate(others):
        changes = report.modes[mode].changes.values()
        means.bar(
            np.arange(len(MEASURES)) - 0.4 + width * (number + 0.5),
            [change.mean for change in changes],
            width,
            yerr=[0 if change.high is None else change.high - change.mean for change in changes],
            capsize=2,
            label=mode,
        )
        before, after = report.modes[base].by_query, report.modes[mode].by_query
        moves = sorted((after[id] - before[id] for id in after), reverse=True)
        queries.plot(range(1, len(moves) + 1), moves)
    means.set_xticks(range(len(MEASURES)), list(MEASURES))
    means.set_ylabel("Mean change, with 95% interval")
    queries.set(xlabel="Queries, from most won to most lost", ylabel=f"Change in {MAIN_MEASURE}")
    for axes in (means, queries):
        axes.axhline(0, color="black", linewidth=0.6)
    if others:
        figure.legend(loc="outside lower center", ncols=len(others), frameon=False)
    figure.savefig(path, dpi=130)
