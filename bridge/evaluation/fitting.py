"""Fit the blend's weights to judged windows, by gradient descent on a smoothed nDCG."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.optimize
from numpy.typing import NDArray

from bridge.evaluation.measures import dcg, ideal_dcg
from bridge.ranking import Ranking, Weights

Floats = NDArray[np.float64]

SHARPNESS = 10
"""How steeply a lead in score turns into a lead in rank."""
FITTED_HITS = 40
"""Hits that neither the engine nor the words put this high hardly ever reach the first page."""
_PROMISING = {"engine": 1, "keywords": 1, "feedback": 0.5, "meaning": 0.5, "cross_encoder": 1}


@dataclass(frozen=True)
class Example:
    """One judged query."""

    language: str
    signals: Floats
    """(hits, signals), in the order of `names`."""
    names: Sequence[str]
    rough_scores: Floats
    """A rough score, to leave out of the fit the hits that have no chance."""
    grades: Floats
    ideal: float
    """The DCG of the best possible page."""

    @classmethod
    def of(cls, ranking: Ranking, grades: Sequence[float], judged: Sequence[float]) -> "Example":
        """`grades` are the ranked hits', in the engine's order; `judged` are all of the query's."""
        signals, names = np.array(list(ranking.signals.values())).T, list(ranking.signals)
        rough_scores = signals @ _vector(_PROMISING, names)
        gains = np.maximum(np.array(grades, float), 0)
        return cls(ranking.language, signals, names, rough_scores, gains, ideal_dcg(judged))

    def ndcg(self, weights: Weights) -> float:
        scores = self.signals @ _vector(weights[self.language], self.names)
        return dcg(self.grades[np.argsort(-scores, kind="stable")].tolist()) / (self.ideal or 1)


def fit(
    groups: Sequence[Sequence[Example]],
    prior: Weights,
    *,
    pull: float,
    tie: float = 0.0,
    limits: Mapping[str, tuple[float, float | None]] | None = None,
) -> dict[str, dict[str, float]]:
    """The weights, none negative, that maximise the mean over groups of each group's mean nDCG.

    `pull` is the price of the squared distance from `prior`, and `tie` of that between languages.
    `limits` gives some signals a least and a greatest weight.
    """
    languages, names = list(prior), groups[0][0].names
    start = np.array([_vector(prior[language], names) for language in languages])
    batches = [
        (row, _Batch(examples, 1 / len(group) / len(groups)))
        for group in groups
        for row, language in enumerate(languages)
        if (examples := [e for e in group if e.language == language and e.grades.any()])
    ]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        moved, apart = weights - start, weights - weights.mean(axis=0)
        value = pull * (moved**2).sum() + tie * (apart**2).sum()
        gradient = 2 * pull * moved + 2 * tie * apart
        for row, batch in batches:
            gain, slope = batch.smooth_ndcg(weights[row])
            value -= gain
            gradient[row] -= slope
        return float(value), gradient.ravel()

    bounds = [(limits or {}).get(name, (0, None)) for _ in languages for name in names]
    best = scipy.optimize.minimize(
        loss, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12}
    )
    return {
        language: dict(zip(names, row.round(2).tolist(), strict=True))
        for language, row in zip(languages, best.x.reshape(start.shape), strict=True)
    }


class _Batch:
    """Every relevant hit, against each rival in its window."""

    def __init__(self, examples: Sequence[Example], share: float) -> None:
        leads, owners = [], []
        gains: list[float] = []
        for example in examples:
            top = np.argsort(-example.rough_scores, kind="stable")[:FITTED_HITS]
            signals, grades = example.signals[top], example.grades[top]
            for hit in grades.nonzero()[0]:
                leads.append(np.delete(signals, hit, axis=0) - signals[hit])
                owners.append(np.full(len(top) - 1, len(gains)))
                gains.append(share * grades[hit] / example.ideal)
        self._leads = np.concatenate([examples[0].signals[:0], *leads], dtype=np.float32)
        self._owners = np.concatenate([np.empty(0, np.intp), *owners])
        self._gains = np.array(gains)

    def smooth_ndcg(self, weights: Floats) -> tuple[float, Floats]:
        """The value and its gradient, with a rank being 1 plus each rival's chance to be ahead."""
        ahead = 0.5 + 0.5 * np.tanh(SHARPNESS / 2 * (self._leads @ weights.astype(np.float32)))
        ranks = 1 + np.bincount(self._owners, ahead, len(self._gains))
        discounts = np.log2(ranks + 1)
        by_rank = -self._gains / (discounts**2 * (ranks + 1) * np.log(2))
        slopes = by_rank[self._owners] * SHARPNESS * ahead * (1 - ahead)
        return float((self._gains / discounts).sum()), slopes.astype(np.float32) @ self._leads


def _vector(weights: Mapping[str, float], names: Iterable[str]) -> Floats:
    return np.array([weights.get(name, 0.0) for name in names], float)
