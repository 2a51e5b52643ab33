import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import SensebridgeError
from bridge.lexicon import compile_lexicon, load_lexicon


@pytest.fixture(scope="module")
def lexicon():
    return load_lexicon()


def reach(lexicon, word, language="zh"):
    return {other for s in lexicon.senses(word) for other in lexicon.synonyms(word, s, language)}


@pytest.mark.parametrize(
    ("form", "pos", "first"),
    [
        ("dog", None, "dog.n.01"),
        ("Dogs", "n", "dog.n.01"),
        ("geese", None, "goose.n.01"),
        ("cities", None, "city.n.01"),
        ("stopped", "v", "stop.v.01"),
        ("making", "v", "make.v.01"),
        ("credit cards", None, "credit_card.n.01"),
        ("电影", "n", "movie.n.01"),
        ("医生", None, "doctor.n.01"),
        ("手机", None, "cellular_telephone.n.01"),
    ],
)
def test_a_surface_form_leads_to_its_likeliest_sense(lexicon, form, pos, first):
    assert lexicon.name(lexicon.senses(form, pos)[0]) == first


def test_a_part_of_speech_narrows_the_senses(lexicon):
    nouns, verbs = lexicon.senses("bank", "n"), lexicon.senses("bank", "v")
    assert (len(nouns), len(verbs)) == (10, 8)
    assert set(lexicon.senses("bank")) == {*nouns, *verbs}
    assert lexicon.senses("bank", "r") == ()


def test_a_form_keeps_its_lemmas_apart(lexicon):
    assert len(lexicon.lemma_senses("saw", "v")) == 1
    assert set(lexicon.senses("see", "v")) < set(lexicon.senses("saw", "v"))


def test_a_synset_has_a_gloss_and_words_in_both_languages(lexicon):
    (movie,) = lexicon.senses("movie")
    assert lexicon.gloss(movie).startswith("a form of entertainment")
    assert {"film", "motion picture"} <= set(lexicon.lemmas(movie, "en"))
    assert {"电影", "影片"} <= set(lexicon.lemmas(movie, "zh"))


def test_synonyms_leave_out_the_word_itself_and_discount_ambiguous_ones(lexicon):
    synonyms = lexicon.synonyms("movies", lexicon.senses("movies")[0], "en")
    assert "movie" not in synonyms
    assert 1 >= synonyms["motion picture"] > synonyms["film"] > synonyms["picture"] > 0


@pytest.mark.parametrize(
    ("word", "synonym"), [("儿童", "小孩"), ("电影", "影片"), ("电脑", "计算机"), ("价格", "价钱")]
)
def test_chinese_synonyms_meet_in_a_synset(lexicon, word, synonym):
    assert synonym in reach(lexicon, word)


@pytest.mark.parametrize(("word", "other"), [("电影", "薄膜"), ("春天", "弹簧"), ("蝙蝠", "球棒")])
def test_an_ambiguous_english_translation_joins_nothing(lexicon, word, other):
    assert lexicon.senses(word)
    assert lexicon.senses(other)
    assert other not in reach(lexicon, word)


@given(st.text() | st.sampled_from(["bases", "axes", "运动", "the", "\ud800"]))
def test_priors_are_a_distribution_in_falling_order(lexicon, word):
    priors = list(lexicon.priors(word).values())
    assert priors == sorted(priors, reverse=True)
    assert not priors or sum(priors) == pytest.approx(1)


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(SensebridgeError, match=r"lacks .*wordnet"):
        compile_lexicon(tmp_path, tmp_path / "lexicon")
