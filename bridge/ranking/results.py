"""What goes into ranking and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Mode = Literal["blend", "deep", "paper"]

Weights = Mapping[str, Mapping[str, float]]
"""Language (`zh`, `en`) -> signal name -> weight. Whatever is left out keeps its default."""

MAX_QUERY_CHARS = 4096
MAX_TITLE_CHARS = 300
MAX_BODY_CHARS = 2000


class Hit(NamedTuple):
    """One search result. Text past `MAX_TITLE_CHARS` and `MAX_BODY_CHARS` is not read."""

    title: str
    body: str = ""
    score: float = 1.0
    """The text's own, without any business rule."""
    title_matches: tuple[str, ...] = ()
    """Words of the query that the engine matched in the title, perhaps by a synonym of its own."""
    body_matches: tuple[str, ...] = ()


@dataclass(frozen=True)
class Expansion:
    """A keyword of the query with the synonyms of its chosen senses."""

    word: str
    start: int
    """The keyword is `query[start:end]` in the query as it was given."""
    end: int
    synonyms: Mapping[str, float]
    """Synonym -> confidence from 0 to 1, the most confident first."""


@dataclass(frozen=True)
class Ranking:
    order: list[int]
    """Positions in the given hits, best first. Equal scores keep the given order."""
    scores: list[float]
    """One for each hit, in the given order. Only their order and spacing mean anything."""
    language: str
    expansions: tuple[Expansion, ...]
    signals: Mapping[str, list[float]]
    """Signal name -> its value for each hit, in the given order. Those at weight 0 are absent."""
    seconds: Mapping[str, float]
    """Stage name -> time spent."""
    brevity: float = 1.0
    """1 if the hits are only titles, and near 0 if they have long bodies."""
    read: Mapping[int, str] = field(default_factory=dict)
    """In mode `deep`: what the cross-encoder read of some hits, by their given positions."""
