"""Gather the aliases in a user's documents into a synonym file for review (Liu et al. 2014)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bridge.lexicon.aliases import Alias, find_aliases
from bridge.lexicon.synonym_files import solr_line

HEADER = (
    "# Synonyms found by patterns, in Solr's format. Review them before use: under each comment,\n"
    "# which quotes the evidence, correct the line or delete it.\n"
)


@dataclass(frozen=True)
class MinedPair:
    first_seen: Alias
    documents: int


def mine_synonyms(
    documents: Iterable[Mapping[str, Any]], min_documents: int = 1
) -> list[MinedPair]:
    """The pairs of names in the documents' titles and texts, the best attested first.

    Pairs are not merged into groups: two things often share an abbreviation.
    """
    pairs: dict[frozenset[str], MinedPair] = {}
    for document in documents:
        found: dict[frozenset[str], Alias] = {}
        for text in _texts(document):
            for alias in find_aliases(text):
                found.setdefault(frozenset((alias.name.lower(), alias.alias.lower())), alias)
        for key, alias in found.items():
            earlier = pairs.get(key, MinedPair(alias, 0))
            pairs[key] = MinedPair(earlier.first_seen, earlier.documents + 1)
    kept = (pair for pair in pairs.values() if pair.documents >= min_documents)
    return sorted(kept, key=lambda pair: -pair.documents)


def review_file(pairs: Iterable[MinedPair]) -> str:
    return HEADER + "".join(
        f"\n# {pair.documents} document{'s' * (pair.documents > 1)}: {pair.first_seen.quote}\n"
        f"{solr_line([pair.first_seen.name, pair.first_seen.alias])}\n"
        for pair in pairs
    )


def _texts(document: Mapping[str, Any]) -> Iterator[str]:
    for value in (document.get("title"), document.get("text")):
        values = value if isinstance(value, list) else [value]
        yield from (text for text in values if isinstance(text, str))
