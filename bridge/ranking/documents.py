"""Rank plain texts, which come with no title and no engine's score, and score them from 0 to 1."""

import re
from collections.abc import Mapping

import numpy as np

from bridge.ranking.blend import strength
from bridge.ranking.deep import ModelScores
from bridge.ranking.results import MAX_BODY_CHARS, Hit, Ranking

TITLE_BYTES = 240
_FIRST_SENTENCE = re.compile(r"[^\n。！？]*?(?:[\n。！？]|[.!?] )")


def as_hit(document: str) -> Hit:
    """A short text is all title. Of a long one, the first line or sentence stands in for it."""
    text = document[: 2 * MAX_BODY_CHARS].strip()
    if _size(text) <= TITLE_BYTES:
        return Hit(text)
    first = _FIRST_SENTENCE.match(text[:TITLE_BYTES])
    if first and _size(first[0]) <= TITLE_BYTES:
        return Hit(first[0].strip(), text[first.end() :])
    head = text.encode(errors="replace")[: TITLE_BYTES // 2].decode(errors="ignore")
    cut = head.rfind(" ") + 1 or len(head)
    return Hit(text[:cut], text[cut:])


def chances(
    ranking: Ranking, weights: Mapping[str, float], model: ModelScores | None
) -> list[float]:
    """Scores from 0 to 1 in the same order, which a caller can put a threshold on.

    The blend's is its share of the highest possible score. With a model, the documents that it
    read trade its probabilities among themselves, so that those follow the fused order.
    """
    if not len(scores := np.array(ranking.scores)):
        return []
    if model and model.logits:
        read = np.sort(scores[list(ranking.read)])
        probabilities = np.sort(0.5 + 0.5 * np.tanh(np.array(model.logits) / 2))
        ends = [scores.min() - 1, *read, scores.max() + 1], [0, *probabilities, 1]
        return list(np.interp(scores, *ends).tolist())
    # With no engine, its signals are the same for every document.
    own = {name: weights[name] for name in ranking.signals if not name.startswith("engine")}
    scores -= sum(weights[name] * ranking.signals[name][0] for name in ranking.signals.keys() - own)
    shares = [strength(ranking.language, n, ranking.brevity) * w for n, w in own.items()]
    low, high = sum(min(share, 0) for share in shares), sum(max(share, 0) for share in shares)
    return list(((scores - low) / (high - low or 1)).clip(0, 1).tolist())


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
