import pytest

from bridge.lexicon import load_lexicon
from bridge.wsd import Target


@pytest.fixture(scope="session")
def lexicon():
    return load_lexicon()


@pytest.fixture(scope="session")
def best(lexicon):
    """The name of the noun sense that a method gives a word among some space-separated words."""

    def best(method, word, context):
        (ranking,) = method(lexicon, [Target(word, "n")], dict.fromkeys(context.split(), 1.0))
        return lexicon.name(ranking[0].synset)

    return best
