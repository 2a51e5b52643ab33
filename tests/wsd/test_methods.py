import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.errors import SensebridgeError
from bridge.evaluation.senses import METHODS
from bridge.wsd import Target, first_sense
from bridge.wsd.baselines import conceptual_density, jiang_conrath, lesk, similarity
from bridge.wsd.domains import domain_vectors, read_domains

WORDS = st.sampled_from(["bank", "saw", "river", "movie", "the", "运动", "\ud800"]) | st.text()
TARGETS = st.builds(Target, WORDS, st.sampled_from([None, "n", "v", "r"]))


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=40)
@given(st.lists(TARGETS, max_size=3), st.dictionaries(WORDS, st.floats(0, 1e6), max_size=6))
def test_every_method_ranks_all_senses_by_a_distribution(lexicon, method, targets, context):
    for target, ranking in zip(targets, METHODS[method](lexicon, targets, context), strict=True):
        assert sorted(s.synset for s in ranking) == sorted(lexicon.senses(target.word, target.pos))
        if ranking:
            scores = [sense.score for sense in ranking]
            assert sum(scores) == pytest.approx(1)
            assert scores == pytest.approx(sorted(scores, reverse=True))
            assert ranking[0].chosen


def test_first_sense_follows_wordnet_whatever_the_context(best):
    assert best(first_sense, "banks", "loan money deposit") == "bank.n.01"


def test_lesk_counts_lemmas_shared_with_the_definition(best):
    assert best(lesk, "cone", "seeds scales trees") == "cone.n.03"


@pytest.mark.parametrize("method", [jiang_conrath, conceptual_density])
def test_the_hierarchy_pulls_a_word_towards_its_kin(best, method):
    assert best(method, "crane", "heron stork egret") == "crane.n.05"
    assert best(method, "crane", "hoist winch elevator") == "crane.n.04"


def test_jiang_conrath_similarity_falls_with_distance(lexicon):
    dog, wolf, car, eat = (lexicon.senses(word)[0] for word in ("dog", "wolf", "car", "eat"))
    scores = [similarity(lexicon, dog, other) for other in (dog, wolf, car, eat)]
    assert 1 == scores[0] > scores[1] > scores[2] > scores[3] == 0


def test_domain_vectors_follow_the_domain_of_the_context(lexicon, best, tmp_path):
    path = tmp_path / "domains.txt"
    path.write_text(
        "1-n bank#n#1 geography\n2-n bank#n#2 banking economy\n\n"
        "3-n loan#n#1 economy\n4-n river#n#1 geography\n5-n bank#n#3 factotum\n"
    )
    method = domain_vectors(read_domains(path, lexicon))
    assert best(method, "bank", "loans") == "depository_financial_institution.n.01"
    assert best(method, "bank", "river") == "bank.n.01"


def test_a_domains_file_without_senses_is_refused(lexicon, tmp_path):
    path = tmp_path / "domains.txt"
    path.write_text("00001740-n\tfactotum\n")
    with pytest.raises(SensebridgeError, match="line 1"):
        read_domains(path, lexicon)
