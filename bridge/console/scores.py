"""Split the score that a client gets into parts that add up to it."""

from collections.abc import Mapping

from bridge.protocol.rules import text_factors
from bridge.search import Result


def score_parts(result: Result, weights: Mapping[str, float]) -> dict[int, dict[str, float]]:
    """By position: each signal's points on the engine's scale, then `base`, and any `rules`.

    Without rules the scale is a straight line, and `base` is the same for every hit. With them the
    hits trade their text scores, and `base` also holds a hit's distance from that line, and what
    it takes to stay within the range of the engine's scores.
    """
    assert result.ranking
    sums, final = result.ranking.scores, dict(result.order)
    texts = [final[at] for at in range(len(sums))]
    if result.rules is not None:
        before = [hit.score for hit in result.hits]
        texts = [s * factor for s, factor in zip(before, text_factors(before, sums), strict=True)]
    spread = max(sums) - min(sums)
    slope = (max(texts) - min(texts)) / spread if spread else 0.0
    parts = {}
    for at, text in enumerate(texts):
        own = {n: slope * weights[n] * values[at] for n, values in result.ranking.signals.items()}
        if result.rules is not None:
            own["rules"] = result.with_rules[at] - text
        parts[at] = own | {"base": final[at] - sum(own.values())}
    return parts
