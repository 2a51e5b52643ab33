"""What the lexicon is compiled from. Every licence here allows commercial use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    name: str
    authors: str
    licence: str
    url: str
    use: str


SOURCES = (
    Source(
        "WordNet 3.0",
        "Princeton University",
        "WordNet 3.0 licence",
        "https://wordnet.princeton.edu/",
        "Synsets, relations, glosses and sense counts",
    ),
    Source(
        "SemCor 3.0",
        "Princeton University; mapped to WordNet 3.0 by Rada Mihalcea",
        "Princeton's SemCor licence",
        "https://www.nltk.org/nltk_data/",
        "Sense priors of word forms, and the words that surround each sense",
    ),
    Source(
        "Chinese Open Wordnet",
        "Francis Bond and Shan Wang",
        "WordNet-style licence",
        "http://compling.hss.ntu.edu.sg/cow/",
        "Chinese words of synsets",
    ),
    Source(
        "Extended Open Multilingual Wordnet, Wiktionary table",
        "Francis Bond and Ryan Foster; Wiktionary's contributors",
        "CC BY-SA",
        "http://compling.hss.ntu.edu.sg/omw/",
        "Chinese words of synsets",
    ),
    Source(
        "CC-CEDICT",
        "MDBG and contributors",
        "CC BY-SA 4.0",
        "https://cc-cedict.org/",
        "English translations, as evidence for Chinese links",
    ),
)
