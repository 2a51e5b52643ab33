"""WordNet 3.0 with Chinese words linked in, compiled once to memory-mapped arrays."""

from bridge.lexicon.lexicon import Lexicon
from bridge.lexicon.sources import SOURCES, Source
from bridge.lexicon.store import compile_lexicon, load_lexicon, open_lexicon
from bridge.lexicon.synonym_files import read_synonyms
from bridge.lexicon.wordnet import Pos, Relation

__all__ = [
    "SOURCES",
    "Lexicon",
    "Pos",
    "Relation",
    "Source",
    "compile_lexicon",
    "load_lexicon",
    "open_lexicon",
    "read_synonyms",
]
