"""A judged collection: queries, grades, and perhaps the documents."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Collection:
    name: str
    queries: Mapping[str, str]
    """Id -> text, of the queries that have a relevant document."""
    grades: Mapping[str, Mapping[str, float]]
    """Query id -> document id -> grade."""
    corpus: Path | None

    @property
    def without_relevant(self) -> int:
        """How many queries are left out, because every order of their hits is as good."""
        return sum(max(table.values()) <= 0 for table in self.grades.values())

    def sample(self, count: int | None, seed: int = 0) -> "Collection":
        """The same random `count` queries on every run."""
        if count is None or count >= len(self.queries):
            return self
        chosen = random.Random(seed).sample(sorted(self.queries), count)
        return replace(self, queries={id: self.queries[id] for id in chosen})
