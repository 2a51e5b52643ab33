import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bridge.ranking.phrases import find_phrases

PHRASE = st.lists(st.integers(1, 4), min_size=1, max_size=4).map(tuple)


@given(st.lists(PHRASE, unique=True, max_size=8), st.lists(st.integers(0, 5), max_size=40))
def test_it_finds_what_a_plain_scan_finds(phrases, ids):
    bounds = np.array([0, len(ids)], np.int32)
    found = find_phrases(phrases, np.array(ids, np.int32), bounds, 6)
    assert sorted(zip(found.positions, found.phrases, strict=True)) == [
        (start, number)
        for start in range(len(ids))
        for number, phrase in enumerate(phrases)
        if tuple(ids[start : start + len(phrase)]) == phrase
    ]
