"""Read SemCor, the part of the Brown corpus that Princeton tagged with WordNet senses."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from bridge.lexicon.wordnet import WordNet


class TaggedWord(NamedTuple):
    form: str  # lower case
    sense: int | None  # a place in WordNet.senses


Sentence = list[TaggedWord]
TaggedDocument = list[Sentence]


def read_semcor(folder: Path, wordnet: WordNet) -> dict[str, TaggedDocument]:
    senses = {sense.key: number for number, sense in enumerate(wordnet.senses)}
    return {
        path.stem: [
            [_token(word, senses) for word in sentence.iter("wf")]
            for sentence in ElementTree.parse(path).iter("s")
        ]
        for path in sorted(folder.glob("*/tagfiles/*.xml"))
    }


def _token(word: ElementTree.Element, senses: dict[str, int]) -> TaggedWord:
    form = (word.text or "").lower().replace("_", " ")
    if "pn" in word.attrib:  # a name, tagged only as "person", "group" or "location"
        return TaggedWord(form, None)
    key = f"{word.get('lemma')}%{word.get('lexsn', '').partition(';')[0]}"
    return TaggedWord(form, senses.get(key))
