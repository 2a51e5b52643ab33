"""The weights that sum the signals, one set for each language."""

import math
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files

import msgspec
import numpy as np

from bridge.errors import SensebridgeError
from bridge.kernels import Floats
from bridge.languages import check_code
from bridge.ranking.results import Mode, Ranking, Weights
from bridge.ranking.signals import SIGNALS

SCORE_DECIMALS = 6
"""Hits with the same text and score must tie, whatever order their terms were summed in."""

FITTED: Mapping[str, Mapping[str, tuple[float, float]]] = msgspec.json.decode(
    files("bridge.ranking").joinpath("weights.json").read_bytes()
)
"""Each signal's weight for bare titles, and for long bodies. From benchmarks/fit_weights.py."""

DEFAULT_WEIGHTS: Weights = {
    language: {name: max(pair) for name, pair in table.items()}
    for language, table in FITTED.items()
}


def strength(language: str, name: str, brevity: float) -> float:
    """How much of its weight a signal has in this kind of window, from 0 to 1."""
    short, long = FITTED[language][name]
    return (long + brevity * (short - long)) / max(short, long) if short != long else 1.0


def check_weights(weights: Weights) -> None:
    for language, table in weights.items():
        check_code(language, "weights")
        for name, weight in table.items():
            if name not in (known := DEFAULT_WEIGHTS[language]):
                raise SensebridgeError(
                    f"weights.{language}.{name}: unknown signal. Use one of {', '.join(known)}."
                )
            if not math.isfinite(weight) or abs(weight) > 1e6:
                raise SensebridgeError(
                    f"weights.{language}.{name}: {weight} is not a number between -1e6 and 1e6."
                )


def weights_for(language: str, overrides: Weights | None, mode: Mode = "blend") -> dict[str, float]:
    """Of the mode's signals."""
    if mode == "paper":
        return {"wpl": 1.0}
    check_weights(overrides or {})
    weights = {**DEFAULT_WEIGHTS[language], **(overrides or {}).get(language, {})}
    return weights if mode == "deep" else {name: weights[name] for name in SIGNALS}


def added(
    ranking: Ranking,
    signals: Mapping[str, Floats],
    weights: Mapping[str, float],
    fitted: bool = True,
) -> Ranking:
    """With more signals in its scores. `fitted` ones count as far as suits the hits' length."""
    values = np.array(list(signals.values())).reshape(len(signals), len(ranking.scores))
    if fitted:
        strengths = [strength(ranking.language, name, ranking.brevity) for name in signals]
        values *= np.array(strengths)[:, None]
    scores = np.dot([weights[name] for name in signals], values) + ranking.scores
    scores = scores.round(SCORE_DECIMALS)
    return replace(
        ranking,
        order=np.argsort(-scores, kind="stable").tolist(),
        scores=scores.tolist(),
        signals={**ranking.signals, **dict(zip(signals, values.tolist(), strict=True))},
    )
