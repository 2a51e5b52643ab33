"""Business rules: change the text's share of each score, and leave the rest to apply as before.

Most rules add to the text's score or multiply it, so a hit's score is `slope * text + rest`. Each
level of the query on the way down to the text is given a name, the engine reports every named
level's score, and the slope follows from those. For any other rule, such as a script that reads
`_score`, the engine itself works the new scores out in a second search.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from bridge.protocol import codec
from bridge.protocol.messages import MARK, Json, Skip
from bridge.protocol.scoring import Part, as_list, boost_of
from bridge.protocol.text_query import TextQuery

MAX_LEVELS = 64

NamedScores = Mapping[str, float]
"""One hit's score at each named level that it matched."""


@dataclass(frozen=True, slots=True)
class Level:
    node: Json
    name: str
    kind: Literal["text", "adds", "multiplies", "other"]
    weight: float = 1.0
    inner: tuple["Level", ...] = ()

    def __iter__(self) -> Iterator["Level"]:
        yield self
        for level in self.inner:
            yield from level

    @property
    def is_linear(self) -> bool:
        return all(level.kind != "other" for level in self)

    def text_score(self, scores: NamedScores) -> float:
        """What the text would score with no rules."""
        if self.kind == "text" or self.name not in scores:
            return scores.get(self.name, 0.0)
        weight = self.weight if self.kind == "adds" else 1.0
        return weight * sum(level.text_score(scores) for level in self.inner)

    def text_share(self, scores: NamedScores) -> float:
        """How much of this level's score comes from the text."""
        if self.kind == "text" or self.name not in scores:
            return scores.get(self.name, 0.0)
        share = sum(level.text_share(scores) for level in self.inner)
        if self.kind == "adds" or not share:
            return self.weight * share
        return share * scores[self.name] / scores[self.inner[0].name]


def find_levels(text_query: TextQuery, boosts_indices: bool) -> Level | None:
    """The levels to name, or None if the text is all that scores."""
    texts = {id(clause.node) for clause in text_query.clauses}
    if _is_text(text_query.tree, texts) and not boosts_indices:
        return None
    root = _level(text_query.tree, texts, itertools.count())
    if root is None or sum(1 for _ in root) > MAX_LEVELS:
        raise Skip("custom_ranking")
    return root


def _is_text(part: Part, texts: set[int]) -> bool:
    """Whether nothing but the text tells this part's scores apart."""
    if not part.is_compound:
        return id(part.node) in texts or (part.kind == "match_all" and not part.optional)
    # Some clients wrap every query in a `function_score` with no functions.
    is_idle = part.kind == "function_score" and not part.options.get("functions")
    is_idle = is_idle and part.options.keys() <= {"query", "functions", "boost", "score_mode"}
    combines = is_idle or part.kind in ("bool", "dis_max", "nested")
    return combines and all(_is_text(child, texts) for child in part.children)


def _level(part: Part, texts: set[int], numbers: Iterator[int]) -> Level | None:
    if not any(id(inner.node) in texts for inner in part):
        return None
    name = f"{MARK}r{next(numbers)}"
    if _is_text(part, texts):
        return Level(part.node, name, "text")
    if part.kind == "nested":
        raise Skip("custom_ranking")  # the engine reports no names from inside it
    inner = tuple(filter(None, (_level(child, texts, numbers) for child in part.children)))
    boost, mode = boost_of(part.options), str(part.options.get("boost_mode", "multiply")).lower()
    if part.kind in ("function_score", "script_score"):
        if _reads_the_score(part):
            return Level(part.node, name, "other", inner=inner)
        if mode == "replace" or part.kind == "script_score":
            raise Skip("custom_ranking")  # the text has no share
    match part.kind, mode:
        case ("bool" | "pinned" | "rule", _) | ("function_score", "sum"):
            return Level(part.node, name, "adds", boost, inner)
        case "function_score", "avg":
            return Level(part.node, name, "adds", boost / 2, inner)
        case ("boosting", _) | ("function_score", "multiply"):
            return Level(part.node, name, "multiplies", inner=inner)
    return Level(part.node, name, "other", inner=inner)


def _reads_the_score(part: Part) -> bool:
    functions = [part.options, *as_list(part.options.get("functions"))]
    holders = [f.get("script_score", f) for f in functions if isinstance(f, dict)]
    scripts = [
        holder["script"] for holder in holders if isinstance(holder, dict) and "script" in holder
    ]
    # A stored script may do anything.
    return any(b"_score" in codec.dump(s) or (isinstance(s, dict) and "id" in s) for s in scripts)


def text_factors(texts: Sequence[float], ranked: Sequence[float]) -> list[float]:
    """What to multiply each hit's text score by, so that those follow the scores in `ranked`.

    The hits trade their text scores among themselves. That keeps the scale and the spread, and
    with them the power that each rule was tuned to have.
    """
    matched = sorted((at for at, text in enumerate(texts) if text > 0), key=lambda at: -ranked[at])
    offered = iter(sorted((texts[at] for at in matched), reverse=True))
    factors = [1.0] * len(texts)
    for _, group in itertools.groupby(matched, key=ranked.__getitem__):
        tied = list(group)
        shared = sum(itertools.islice(offered, len(tied))) / len(tied)
        for at in tied:
            factors[at] = shared / texts[at]
    return factors


def new_score(root: Level, scores: NamedScores, score: float, factor: float) -> float:
    """Where `root.is_linear`. What lies between the root and `score` is an `indices_boost`."""
    share = root.text_share(scores)
    return score + (factor - 1) * share * score / scores[root.name] if share else score


def explains(root: Level, scores: NamedScores, score: float) -> bool:
    """It does not if a pipeline has changed the score, or the query scores at random."""
    return math.isclose(scores.get(root.name, 0.0), score, rel_tol=1e-4, abs_tol=1e-6)
