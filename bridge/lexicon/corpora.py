"""Everything that the lexicon is compiled from, parsed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bridge.errors import SensebridgeError
from bridge.lexicon.cedict import Translation, read_cedict
from bridge.lexicon.chinese import Table, read_table
from bridge.lexicon.semcor import Document, read_semcor
from bridge.lexicon.wordnet import WordNet, read_wordnet

CHINESE_TABLES = ("omw-1.4/cow/wn-data-cmn.tab", "extended_omw/wikt/wn-wikt-cmn.tab")


@dataclass(frozen=True)
class Corpora:
    wordnet: WordNet
    semcor: Mapping[str, Document]  # by Brown corpus file, such as "br-a01"
    tables: Sequence[Table]
    cedict: Mapping[str, Sequence[Translation]]
    stop_words: frozenset[str]


def read_corpora(folder: Path) -> Corpora:
    """Read a folder laid out like nltk_data/corpora."""
    try:
        wordnet = read_wordnet(folder / "wordnet")
        return Corpora(
            wordnet,
            read_semcor(folder / "semcor", wordnet),
            [read_table(folder / name, wordnet) for name in CHINESE_TABLES],
            read_cedict(),
            frozenset((folder / "stopwords/english").read_text(encoding="utf-8").split()),
        )
    except FileNotFoundError as error:
        raise SensebridgeError(
            f"The language data lacks {error.filename}. "
            f"Remove {folder} and run `sensebridge setup` to fetch it again."
        ) from error
