"""Fit the blend to a user's judgements, and keep the fit only if held-out queries gain."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from bridge.evaluation.fitting import Example, fit
from bridge.evaluation.report import Estimate
from bridge.ranking import DEFAULT_WEIGHTS, Mode, Weights
from bridge.ranking.blend import weights_for

FOLDS = 5
MIN_QUERIES = 10
PULL_PER_QUERY = 0.1
"""Over the number of queries, so that the fewer there are, the less the weights may move."""


@dataclass(frozen=True)
class Tuning:
    queries: int
    current: float
    """Mean nDCG@10 with the weights in use."""
    gain: Estimate
    """On queries that the fit had not seen."""
    weights: Weights
    """Fitted to all the queries, for the languages that they are in."""

    @property
    def is_better(self) -> bool:
        return self.gain.low is not None and self.gain.low > 0


def tune(
    examples: Sequence[Example], overrides: Weights | None = None, mode: Mode = "blend"
) -> Tuning:
    current = {language: weights_for(language, overrides, mode) for language in DEFAULT_WEIGHTS}

    def fitted(seen: Sequence[Example]) -> Weights:
        return fit([seen], current, pull=PULL_PER_QUERY / len(seen))

    shuffled = random.Random(0).sample(examples, len(examples))
    gains = []
    for fold in range(FOLDS):
        weights = fitted([example for n, example in enumerate(shuffled) if n % FOLDS != fold])
        gains += [held.ndcg(weights) - held.ndcg(current) for held in shuffled[fold::FOLDS]]
    languages = {example.language for example in examples}
    return Tuning(
        len(examples),
        sum(example.ndcg(current) for example in examples) / len(examples),
        Estimate.of(gains),
        {language: table for language, table in fitted(examples).items() if language in languages},
    )
