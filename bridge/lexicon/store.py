"""Compile the lexicon once, and map it into memory."""

import functools
import gc
from pathlib import Path

from bridge.lexicon import arrays
from bridge.lexicon.lexicon import Lexicon
from bridge.local.cache import cached
from bridge.local.language_data import corpora

# Names the folder in the cache. Raise it with any change to what is compiled.
FORMAT_VERSION = 11


def compile_lexicon(corpora: Path, target: Path) -> None:
    """Compile a folder laid out like nltk_data/corpora into the folder `target`."""
    # Serving needs none of the compiler.
    from bridge.lexicon.build import build_lexicon
    from bridge.lexicon.corpora import read_corpora

    target.mkdir(parents=True, exist_ok=True)
    collecting = gc.isenabled()
    gc.disable()  # millions of small objects and no cycles: collection only costs time
    try:
        arrays.save(build_lexicon(read_corpora(corpora)), target / "lexicon")
    finally:
        if collecting:
            gc.enable()


def open_lexicon(folder: Path) -> Lexicon:
    """Map a folder that `compile_lexicon` wrote."""
    return arrays.load(Lexicon, folder / "lexicon")


@functools.cache
def load_lexicon() -> Lexicon:
    """The lexicon in the user's cache, compiled on first need."""
    name = f"lexicon-{FORMAT_VERSION}"
    return open_lexicon(cached(name, lambda target: compile_lexicon(corpora(), target)))
