"""The weights that sum the signals, one set for each language."""

import math
from importlib.resources import files

import msgspec

from bridge.errors import SensebridgeError
from bridge.ranking.results import Weights
from bridge.ranking.signals import SIGNALS

DEFAULT_WEIGHTS: Weights = msgspec.json.decode(
    files("bridge.ranking").joinpath("weights.json").read_bytes()
)
"""Written by benchmarks/fit_weights.py."""


def check_weights(weights: Weights) -> None:
    for language, table in weights.items():
        if language not in DEFAULT_WEIGHTS:
            raise SensebridgeError(
                f"weights.{language}: unknown language. Use {' or '.join(DEFAULT_WEIGHTS)}."
            )
        for name, weight in table.items():
            if name not in SIGNALS:
                raise SensebridgeError(
                    f"weights.{language}.{name}: unknown signal. Use one of {', '.join(SIGNALS)}."
                )
            if not math.isfinite(weight) or abs(weight) > 1e6:
                raise SensebridgeError(
                    f"weights.{language}.{name}: {weight} is not a number between -1e6 and 1e6."
                )


def weights_for(language: str, overrides: Weights | None) -> dict[str, float]:
    check_weights(overrides or {})
    return {**DEFAULT_WEIGHTS[language], **(overrides or {}).get(language, {})}
