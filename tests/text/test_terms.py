import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bridge.text.stems import number_stems, stems
from bridge.text.stop_words import STOP_WORDS
from bridge.text.terms import BREAK, cut

TEXTS = st.lists(st.text("ab 电影電，-.\0\ud800é", max_size=12) | st.text(max_size=8), min_size=1)


def test_inflections_scripts_and_hyphens_give_the_same_terms():
    terms = cut(["Heated X-rays 電影", "heating x ray电影"])
    assert terms.of_text(0) == terms.of_text(1)
    assert len(terms.of_text(0)) == 5


def test_punctuation_and_stop_words_are_marked():
    terms = cut(["the beings, 的电"])
    assert terms.stop[terms.of_text(0)].tolist() == [True, False, True, True, False]


@given(TEXTS)
def test_a_text_is_cut_the_same_among_others_as_alone(texts):
    together = cut(texts)
    for number, text in enumerate(texts):
        alone, ids = cut([text]), together.of_text(number)
        starts = together.starts[together.bounds[number] : together.bounds[number + 1]]
        assert (starts - together.text_starts[number]).tolist() == alone.starts.tolist()
        assert [ids.index(n) for n in ids] == [alone.of_text(0).index(n) for n in alone.of_text(0)]
        assert together.ids[together.bounds[number + 1] - 1] == BREAK


WORD = st.text("aeisαа𝐀1", min_size=1, max_size=20) | st.sampled_from(["the", "a" * 16, "a" * 17])


@given(st.lists(WORD, min_size=1).map(lambda words: words + [f"{word}s" for word in words]))
def test_words_share_a_number_only_if_they_share_a_stem_cached_or_not(words):
    lengths = np.array([len(word) for word in words])
    ends = (lengths + 1).cumsum() - 1
    codes = np.array([ord(character) for character in " ".join(words) + " "], np.uint32)
    expected = stems(words)
    for _ in range(2):
        numbers, stop = number_stems(codes, ends - lengths, ends)
        assert list(map(list(numbers).index, numbers)) == list(map(expected.index, expected))
        assert stop[numbers].tolist() == [word in STOP_WORDS for word in words]
