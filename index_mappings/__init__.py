"""Index settings and mappings for Chinese and English that need no plugin.

Each JSON file here is a complete create-index body, so it also works with curl. `generate.py`
writes them.
"""

import json
from importlib import resources
from typing import Any, Literal, get_args

__all__ = ["FORMAT_VERSION", "SIMILARITIES", "Similarity", "index_body"]

Similarity = Literal["pivoted", "tfidf", "bm25"]
SIMILARITIES: tuple[Similarity, ...] = get_args(Similarity)

# Raise this whenever a change to the analysis or the fields needs a reindex.
FORMAT_VERSION = 1


def index_body(similarity: Similarity = "pivoted") -> dict[str, Any]:
    """A fresh copy of the create-index body that scores with `similarity`."""
    if similarity not in SIMILARITIES:
        raise ValueError(f"Unknown similarity {similarity!r}. Use {', '.join(SIMILARITIES)}.")
    file = resources.files(__name__) / f"{similarity}.json"
    body: dict[str, Any] = json.loads(file.read_bytes())
    return body
