"""A question's words, with the word classes and grammatical roles that the WPL paper uses."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from bridge.local.language_data import parser_folder

if TYPE_CHECKING:
    import spacy.language
    from spacy.pipeline import TrainablePipe

WordClass = Literal["noun", "verb", "adjective", "number", "pronoun"]
Role = Literal["SBV", "POB", "VOB", "HED"]
Span = tuple[int, int]


class Arc(NamedTuple):
    """What spaCy says of one word."""

    tag: str
    label: str
    parent: int
    """The position of the word that it depends on; its own, for a root."""


@dataclass(frozen=True)
class Token:
    word: str
    """Lower-case, half-width and Simplified."""
    start: int
    end: int
    kind: WordClass | None
    """None for a word that cannot be a keyword."""
    arc: Arc | None = None
    """This and the role come from the dependency parse, if there was one."""
    role: Role | None = None


_one_parse_at_a_time = threading.Lock()


@functools.cache
def model(name: str) -> "spacy.language.Language":
    import spacy
    from spacy import attrs
    from thinc.api import NumpyOps

    # The words are given, so that only mode `paper` pays for pkuseg's 300 MB.
    unused = ["tokenizer", "ner", "senter", "attribute_ruler", "lemmatizer"]
    nlp = spacy.load(parser_folder(name), exclude=unused)
    # On a question's few words, NumPy's BLAS is much quicker than thinc's own.
    ops = NumpyOps(use_blis=False)
    for name in ("tok2vec", "tagger"):
        for layer in cast("TrainablePipe", nlp.get_pipe(name)).model.walk():
            layer.ops = ops
    # Each new word would get a dozen attributes that the models never read.
    read = {attrs.IDS[name] for name in ("NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE", "LANG")}
    vocab: Any = nlp.vocab
    vocab.lex_attr_getters = {
        key: get for key, get in vocab.lex_attr_getters.items() if key in read
    }
    return nlp


def dependency_parse(parser: str, words: Sequence[str]) -> list[Arc]:
    from spacy.tokens import Doc

    nlp = model(parser)
    # Outside a memory zone, spaCy keeps every word that it has ever seen.
    with _one_parse_at_a_time, nlp.memory_zone():
        doc = nlp(Doc(nlp.vocab, list(words)))
        return [Arc(token.tag_, token.dep_, token.head.i) for token in doc]


def inside(labels: frozenset[str], position: int, arcs: Sequence[Arc]) -> bool:
    """Whether a word is part of a clause that has one of `labels`."""
    while arcs[position].parent != position:
        position = arcs[position].parent
        if arcs[position].label in labels:
            return True
    return False
