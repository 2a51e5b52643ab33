"""Sensebridge: rescore Chinese and English search hits."""

import importlib
from typing import TYPE_CHECKING

from bridge.errors import SensebridgeError, UnsupportedQueryError

if TYPE_CHECKING:
    from bridge.ranking import Explanation, Hit, Models, Ranking, Rescorer
else:
    # Every command imports this package, and `ingest` should not pay for ranking's libraries.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("bridge.ranking"), name)


__all__ = [
    "Explanation",
    "Hit",
    "Models",
    "Ranking",
    "Rescorer",
    "SensebridgeError",
    "UnsupportedQueryError",
]
