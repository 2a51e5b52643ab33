import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.text.keys import WordCache
from bridge.text.segments import segment
from bridge.text.stems import stems
from bridge.text.stop_words import STOP_WORDS
from bridge.text.terms import BREAK, cut

TEXTS = st.lists(st.text("ab 电影電，-.\0\ud800é", max_size=12) | st.text(max_size=8), min_size=1)


def ids(terms, text):
    return terms.ids[terms.bounds[text] : terms.bounds[text + 1] - 1].tolist()


def test_inflections_scripts_and_hyphens_give_the_same_terms():
    terms = cut(["Heated X-rays 電影", "heating x ray电影"])
    assert ids(terms, 0) == ids(terms, 1)
    assert len(ids(terms, 0)) == 5


def test_punctuation_and_stop_words_are_marked():
    terms = cut(["the beings, 的电"])
    assert terms.stop[ids(terms, 0)].tolist() == [True, False, True, True, False]


@given(TEXTS)
def test_a_text_is_cut_the_same_among_others_as_alone(texts):
    together = cut(texts)
    for number, text in enumerate(texts):
        alone, among = cut([text]), ids(together, number)
        starts = together.starts[together.bounds[number] : together.bounds[number + 1]]
        assert (starts - together.text_starts[number]).tolist() == alone.starts.tolist()
        assert list(map(among.index, among)) == list(map(ids(alone, 0).index, ids(alone, 0)))
        assert together.ids[together.bounds[number + 1] - 1] == BREAK


WORD = st.text("aeisαа1", min_size=1, max_size=20) | st.sampled_from(["the", "a" * 16, "a" * 17])


@given(st.lists(WORD, min_size=1).map(lambda words: words + [f"{word}s" for word in words]))
def test_words_share_a_number_only_if_they_share_a_stem_cached_or_not(words):
    expected = stems(words)
    for _ in range(2):
        terms = cut([" ".join(words)])
        numbers = ids(terms, 0)
        assert list(map(numbers.index, numbers)) == list(map(expected.index, expected))
        assert terms.stop[numbers].tolist() == [word in STOP_WORDS for word in words]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("C++, c# A+ a+b #1", ["C++", ",", "c#", "A+", "a", "b", "#", "1"]),
        ("x-ray--3.5中-a", ["x", "ray", "-", "-", "3", "5", "中", "-", "a"]),
    ],
)
def test_symbols_join_a_word_part_two_or_are_breaks(text, terms):
    found = cut([text])
    assert [text[a:b] for a, b in zip(found.starts, found.ends, strict=True)] == [*terms, ""]


def words_of(*texts):
    terms = cut(texts)
    found = segment(terms, len(texts))
    return [terms.text[a:b] for a, b in zip(found.starts, found.ends, strict=True)]


def test_chinese_is_joined_into_its_likeliest_words_but_not_across_texts_or_spaces():
    assert words_of("研究生命起源, iPhone電影") == ["研究", "生命", "起源", "iPhone", "電影"]
    assert words_of("电", "影 响") == ["电", "影", "响"]


@given(TEXTS)
def test_the_words_hold_every_term_once(texts):
    terms = cut(texts)
    spans = zip(terms.starts[terms.ids > 0], terms.ends[terms.ids > 0], strict=True)
    assert "".join(words_of(*texts)) == "".join(terms.text[a:b] for a, b in spans)


@given(st.lists(st.lists(st.integers(1, 30), unique=True, max_size=12)))
def test_a_cache_that_overflows_still_gives_each_key_its_own_value(batches):
    cache = WordCache(lambda words: np.array(list(map(int, words))), np.int64, capacity=8)
    for batch in batches:
        keys = np.array(batch, np.uint64)
        assert (
            cache.get(keys << 7, lambda at, keys=keys: list(map(str, keys[at]))).tolist() == batch
        )
