"""Our readers must read what NLTK's do."""

import random

import nltk
import pytest
from nltk.corpus.reader import SemcorCorpusReader, WordNetCorpusReader

from bridge.lexicon.semcor import read_semcor
from bridge.lexicon.wordnet import Relation, read_wordnet
from bridge.local.language_data import corpora

pytestmark = pytest.mark.filterwarnings("ignore:The multilingual functions")


@pytest.fixture(scope="module")
def ours():
    return read_wordnet(corpora() / "wordnet")


@pytest.fixture(scope="module")
def theirs():
    class Reader(WordNetCorpusReader):
        def map_wn(self, version="wordnet"):
            return None  # it would look for a second copy to map to

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nltk.data, "path", [str(corpora())])
        yield Reader(str(corpora() / "wordnet"), None)


def test_synsets_have_nltks_names_words_and_parents(ours, theirs):
    for number in random.Random(0).sample(range(len(ours.synsets)), 500):
        own = ours.synsets[number]
        other = theirs.synset_from_pos_and_offset(own.pos, int(own.id[:8]))
        assert own.lemmas == tuple(name.replace("_", " ") for name in other.lemma_names())
        assert own.name == other.name() or other.pos() == "s"  # NLTK numbers satellites apart
        edges = ours.edges[(ours.edges[:, 0] == number) & (ours.edges[:, 2] == Relation.HYPERNYM)]
        assert {int(ours.synsets[end].id[:8]) for end in edges[:, 1]} == {
            parent.offset() for parent in other.hypernyms() + other.instance_hypernyms()
        }


def test_semcor_has_nltks_senses(ours, theirs, tmp_path):
    name = "brown1/tagfiles/br-a01.xml"
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).symlink_to(corpora() / "semcor" / name)
    words = [word for sentence in read_semcor(tmp_path, ours)["br-a01"] for word in sentence]
    own = [ours.synsets[ours.senses[w.sense].synset].id[:8] for w in words if w.sense is not None]
    chunks = SemcorCorpusReader(str(corpora() / "semcor"), [name], theirs).tagged_chunks(tag="sem")
    # We leave out names, which NLTK nests.
    tags = [c.label() for c in chunks if isinstance(c, nltk.Tree) and isinstance(c[0], str)]
    assert own == [f"{tag.synset().offset():08}" for tag in tags if not isinstance(tag, str)]
