"""Everything that the lexicon is compiled from, parsed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opencc import OpenCC

from bridge.errors import SensebridgeError
from bridge.lexicon.cedict import COMMON_HAN, Translation, read_cedict
from bridge.lexicon.semcor import TaggedDocument, read_semcor
from bridge.lexicon.wordnet import WordNet, read_wordnet

CHINESE_TABLES = ("omw-1.4/cow/wn-data-cmn.tab", "extended_omw/wikt/wn-wikt-cmn.tab")

Table = Mapping[str, set[int]]


@dataclass(frozen=True)
class Corpora:
    wordnet: WordNet
    semcor: Mapping[str, TaggedDocument]  # by Brown corpus file, such as "br-a01"
    tables: Sequence[Table]
    cedict: Mapping[str, Sequence[Translation]]


def read_corpora(folder: Path) -> Corpora:
    """Read a folder laid out like nltk_data/corpora."""
    try:
        wordnet = read_wordnet(folder / "wordnet")
        return Corpora(
            wordnet,
            read_semcor(folder / "semcor", wordnet),
            [read_table(folder / name, wordnet) for name in CHINESE_TABLES],
            read_cedict(),
        )
    except FileNotFoundError as error:
        raise SensebridgeError(
            f"The language data lacks {error.filename}. "
            f"Remove {folder} and run `sensebridge setup` to fetch it again."
        ) from error


def read_table(path: Path, wordnet: WordNet) -> Table:
    """The synsets of each Chinese word in an Open Multilingual Wordnet file."""
    simplify = OpenCC("t2s").convert
    table = defaultdict(set)
    for line in path.read_text(encoding="utf-8").splitlines():
        synset, kind, text, *_ = *line.split("\t"), "", ""
        # 可以+的 and 可以 的 are 可以 with a particle.
        word = simplify(text.partition("+")[0].strip().removesuffix(" 的")).lower()
        if kind.endswith("lemma") and synset in wordnet.numbers and COMMON_HAN.search(word):
            table[word].add(wordnet.numbers[synset])
    return table
